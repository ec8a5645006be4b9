import type { Project } from "../support/project";

/** Takes out of the snapshot of `stack` what release 0.1.0 did not record. */
export function downgradeSnapshot(project: Project, stack = "main"): void {
  const file = `migrations/${stack}.snapshot.json`;
  const snapshot = JSON.parse(project.read(file));
  snapshot.objects = snapshot.objects
    .filter((line: any) => line.stateLocation === undefined)
    .map((line: any) =>
      typeof line === "string"
        ? line
        : { ...line, defaultKeys: undefined, assets: undefined, elementIds: undefined, constructIds: undefined },
    );
  project.write(file, JSON.stringify(snapshot));
}

/** The answers that a question offers, as they are typed. */
export function listAnswers({ choices }: any): string[] {
  return choices.map(({ flag, value }: any) => `--${flag} ${value}`);
}
