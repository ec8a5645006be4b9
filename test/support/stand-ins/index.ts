import { type ChildProcess, fork } from "node:child_process";
import * as fs from "node:fs";
import * as path from "node:path";
import { scratchDirectory } from "../scratch";
import { terraform } from "../tools";
import type { Cloud } from "./main";
import type { JournalEntry, Setup } from "./server";

export interface StandIn {
  /** Points the provider's endpoints, proxy and metadata host at loopback. */
  readonly env: Record<string, string>;
  /** The writes since the last call, failed ones included, as "delete /path". Throws if a request had no route. */
  takeWrites(): string[];
}

const children: ChildProcess[] = [];

afterAll(() => {
  for (const child of children) child.kill();
});

/** Starts a cloud on loopback that lives until the last test of the file. */
export async function startStandIn(cloud: Cloud, seed: Setup["seed"] = {}): Promise<StandIn> {
  const directory = scratchDirectory();
  const cliConfig = String(terraform.env.TF_CLI_CONFIG_FILE);
  const setup: Setup = { directory, journal: path.join(directory, "journal.jsonl"), cliConfig, seed };
  fs.writeFileSync(setup.journal, "");

  const script = path.join(process.env.TEST_BUILD!, "support", "stand-in.js");
  const child = fork(script, [cloud, JSON.stringify(setup)], { execArgv: [] });
  children.push(child);
  const env = await new Promise<Record<string, string>>((resolve, reject) => {
    child.once("message", resolve);
    child.once("exit", (code) => reject(new Error(`The ${cloud} stand-in exited with ${code}.`)));
  });
  return { env, takeWrites: () => takeWrites(setup.journal) };
}

function takeWrites(journal: string): string[] {
  const lines = fs.readFileSync(journal, "utf8").split("\n").filter(Boolean);
  fs.truncateSync(journal);
  const entries = lines.map((line) => JSON.parse(line) as JournalEntry);
  const unrouted = entries.filter(({ kind }) => kind === "unrouted");
  if (unrouted.length > 0) throw new Error(`The stand-in has no route for ${JSON.stringify(unrouted)}`);
  return entries.filter(({ kind }) => kind !== "read" && kind !== "refused").map((e) => `${e.kind} ${e.path}`);
}
