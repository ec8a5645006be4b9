// Providers put values, even whole API replies, in a summary. Any word could be a password, so only known ones pass.

const VOCABULARY = new Set(
  `a an the and or but not no for from to of in on at by with without while when as into this that it its is are was be
  been has have does did can cannot could must may only too many more than already still all any one other another new
  old same unable failed failure error errors invalid unsupported unknown undeclared unexpected unavailable unreadable
  unsuitable unauthorized unauthenticated unrecognized incorrect inconsistent incompatible insufficient missing required
  duplicate conflicting conflict ambiguous cycle cyclic denied forbidden refused found exist exists existing existent
  non present absent allowed supported available installed changed declared defined empty null bad internal timeout
  exceeded expired cancelled canceled interrupted locked lock locking unlocking acquiring releasing access permission
  permissions credentials authentication authorization authorizer quota rate limit request response connection server
  service client api iam http status code account project subscription organization region user role
  terraform opentofu hcp cloud provider providers plugin plugins backend workspace workspaces state plan plans saved
  saving generated configuration config module modules resource resources instance instances object objects data source
  sources output outputs input variable variables local remote value values attribute attributes argument arguments block
  blocks type types key keys index count for_each id identity address name reference references expression function
  call template operand operator condition precondition postcondition check validation schema version versions
  constraint requirements dependency dependencies package packages file files directory path syntax character string
  number bool list map set lifecycle sensitive ephemeral statement statements target result initialization
  create creating read reading update updating delete deleting destroy destroyed import importing move moved removed
  load loading get getting retrieving fetching building configure configuring parse parsing decode decoding marshal
  upgrade install query find select open write writing persist waiting produced managed newer prior previously currently
  selected match core login vcs`.split(/\s+/),
);

/** The first clause of an error's summary, with … for each word that could be a value. */
export function withoutValues(summary: string): string {
  return (summary.split(/: |\n/, 1)[0] ?? "")
    .replace(/"(?:[^"\\]|\\.)*"?|(?<!\w)'[^']*'|`[^`]*`|\([^)]*\)/g, "…")
    .replace(/\S+/g, (word) => (isKnown(word.replace(/[.,]$/, "")) ? word : "…"));
}

/** One word, or two as in `AccessDenied` and `non-existent`. More would make a passphrase. */
function isKnown(word: string): boolean {
  const parts = word.split(/-|(?<=[a-z])(?=[A-Z])/);
  return parts.length <= 2 && parts.every((part) => VOCABULARY.has(part.toLowerCase()));
}
