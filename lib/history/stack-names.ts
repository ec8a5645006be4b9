/** The positions of the names that share more words with each other than either does with any third. */
export function pairByName(lefts: readonly string[], rights: readonly string[]): [number, number][] {
  const rightWords = rights.map(wordsOf);
  const shared = lefts
    .map(wordsOf)
    .map((own) => rightWords.map((other) => own.filter((word) => other.includes(word)).length));
  return shared.flatMap((row, left): [number, number][] => {
    const right = indexOfSoleBest(row);
    return right >= 0 && indexOfSoleBest(shared.map((other) => other[right] ?? 0)) === left ? [[left, right]] : [];
  });
}

function wordsOf(name: string): string[] {
  return (name.match(/[A-Z]+(?![a-z])\d*|[A-Z]?[a-z]+\d*|\d+/g) ?? []).map((word) => word.toLowerCase());
}

function indexOfSoleBest(scores: readonly number[]): number {
  const best = Math.max(1, ...scores);
  return scores.indexOf(best) === scores.lastIndexOf(best) ? scores.indexOf(best) : -1;
}
