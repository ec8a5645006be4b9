import type { Project } from "../support/project";

/** "migrations/0001-move-a-to-b-1a2b3c.json" as "0001". A construct path stays as it is. */
export const short = (name: string) => /^migrations\/(\d+)/.exec(name)?.[1] ?? name;

/** For each state, the status of each declaration and migration. */
export function table({ states }: any): Record<string, Record<string, string>> {
  return Object.fromEntries(
    states.map(({ stack, listedAs, workspace, migrations }: any) => [
      [stack, listedAs, workspace].filter(Boolean).join(" "),
      Object.fromEntries(migrations.map(({ name, status }: any) => [short(name), status])),
    ]),
  );
}

export const codes = ({ findings }: any): string[] => findings.map(({ code, path }: any) => `${code} ${path}`);

export const migrationsOf = (project: Project): string[] =>
  Object.keys(project.history()).flatMap((name) => /^\d+/.exec(name) ?? []);

export const kept = (result: any): Record<string, string> =>
  Object.fromEntries(result.kept.map(({ name, reason }: any) => [short(name), reason]));

export function listStates(project: Project, ...states: object[]): void {
  project.write("cdktf-migrate.states.json", JSON.stringify({ format: "cdktf-migrate states", version: 1, states }));
}

/** A migration as `generate` would write it. Each statement is "STACK OLD NEW", or given in full. */
export function writeMigration(project: Project, number: string, ...statements: (string | object)[]): void {
  const full = statements.map((statement) => {
    if (typeof statement !== "string") return statement;
    const [stack, from, to] = statement.split(" ");
    return { stack, action: "move", from: `terraform_data.${from}`, to: `terraform_data.${to}` };
  });
  const migration = { format: "cdktf-migrate migration", version: 1, statements: full };
  project.write(`migrations/${number}-change.json`, JSON.stringify(migration));
}
