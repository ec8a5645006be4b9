import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import * as fs from "node:fs";
import * as net from "node:net";
import { ensureProgram } from "../../scripts/toolchain";
import { scratchDirectory } from "../support/scratch";

const NOBODY = 65534;

/** Lends the connection string of a new PostgreSQL server on loopback. */
export async function withPostgres(use: (url: string) => void): Promise<void> {
  const cwd = scratchDirectory();
  // PostgreSQL refuses to run as root.
  const user = process.getuid!() === 0 ? { uid: NOBODY, gid: NOBODY } : undefined;
  if (user) fs.chownSync(cwd, user.uid, user.gid);
  const options = { cwd, env: { PGDATA: "data" }, ...user };
  execFileSync(ensureProgram("initdb"), ["--username=test", "--auth=trust", "--no-sync", "--no-locale"], options);

  const probe = net.createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = probe.address() as net.AddressInfo;
  await once(probe.close(), "close");

  const server = spawn(ensureProgram("postgres"), ["-h", "127.0.0.1", "-p", String(port), "-k", "", "-F"], options);
  const exited = once(server, "exit");
  try {
    let log = "";
    await new Promise<void>((resolve, reject) => {
      server.stderr.on("data", (chunk) => (log += chunk).includes("ready to accept connections") && resolve());
      exited.then(() => reject(new Error(`PostgreSQL did not start:\n${log}`)), reject);
    });
    use(`postgres://test@127.0.0.1:${port}/postgres?sslmode=disable`);
  } finally {
    server.kill("SIGINT");
    await exited;
  }
}
