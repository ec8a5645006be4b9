// What the stand-ins share: routing, a journal of requests, and listeners on loopback.
import { once } from "node:events";
import * as fs from "node:fs";
import * as http from "node:http";
import * as https from "node:https";
import type { AddressInfo } from "node:net";

export type Json = Record<string, unknown>;

export interface Request {
  readonly path: string;
  /** The named groups of the route's pattern. */
  readonly params: Record<string, string | undefined>;
  readonly query: URLSearchParams;
  readonly origin: string;
  readonly body: Json;
}

export interface Reply {
  /** @default 200 */
  readonly status?: number;
  readonly headers?: Record<string, string>;
  /** A string is sent as it is. */
  readonly body: Json | string;
}

export interface Route {
  readonly method: "GET" | "POST" | "PUT" | "PATCH" | "DELETE";
  readonly pattern: RegExp;
  /** Set on routes that change the cloud. The verb does not tell: a POST can delete a peering, or fetch a token. */
  readonly effect?: "create" | "update" | "delete";
  readonly handle: (request: Request) => Reply;
}

export interface JournalEntry {
  /** "refused" is a proxy request; "unrouted" is an API request that the stand-in does not know. */
  readonly kind: NonNullable<Route["effect"]> | "read" | "refused" | "unrouted";
  readonly method: string;
  readonly path: string;
}

export interface Setup {
  /** A directory of the stand-in's own. */
  readonly directory: string;
  /** Gets one {@link JournalEntry} a line, written before the reply is sent. */
  readonly journal: string;
  /** The toolchain's CLI configuration file. */
  readonly cliConfig: string;
  /** Objects that exist from the start, by API path. */
  readonly seed: Record<string, Json>;
}

/** Starts a stand-in and returns the environment that points its provider at it. */
export type Start = (setup: Setup) => Promise<Record<string, string>>;

export function failure(status: number, message: string): Reply {
  return { status, body: { error: { message } } };
}

/** Returns the `host:port` of a new listener. It can also be named as a proxy, and then forwards nothing. */
export async function listen({ journal }: Setup, routes: Route[], tls?: https.ServerOptions): Promise<string> {
  const record = (entry: JournalEntry): void => fs.appendFileSync(journal, `${JSON.stringify(entry)}\n`);

  async function answer(request: http.IncomingMessage): Promise<Reply> {
    const { method = "", url = "", headers } = request;
    const text = Buffer.concat(await request.toArray()).toString();
    if (!url.startsWith("/")) {
      record({ kind: "refused", method, path: url });
      return failure(403, "The stand-in forwards nothing.");
    }
    const path = url.replace(/\?.*/, "").replace(/^\/+/, "/");
    const route = routes.find((candidate) => candidate.method === method && candidate.pattern.test(path));
    record({ kind: route ? (route.effect ?? "read") : "unrouted", method, path });
    // Not 404, which a provider takes for a deleted object, nor 5xx, which it retries.
    if (!route) return failure(400, `No route for ${method} ${path}.`);
    return route.handle({
      path,
      params: route.pattern.exec(path)?.groups ?? {},
      query: new URLSearchParams(url.split("?")[1]),
      origin: `${tls ? "https" : "http"}://${headers.host}`,
      body: text && headers["content-type"]?.includes("json") ? (JSON.parse(text) as Json) : {},
    });
  }

  const server = tls ? https.createServer(tls) : http.createServer();
  server.on("request", (request: http.IncomingMessage, response: http.ServerResponse) => {
    void answer(request)
      .catch((error: unknown) => failure(400, String(error)))
      .then(({ status = 200, headers, body }) => {
        response.writeHead(status, { "content-type": "application/json", ...headers });
        response.end(typeof body === "string" ? body : JSON.stringify(body));
      });
  });
  server.on("connect", ({ url = "" }: http.IncomingMessage, socket: NodeJS.WritableStream) => {
    record({ kind: "refused", method: "CONNECT", path: url });
    socket.on("error", () => undefined).end("HTTP/1.1 403 Forbidden\r\n\r\n");
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return `127.0.0.1:${(server.address() as AddressInfo).port}`;
}
