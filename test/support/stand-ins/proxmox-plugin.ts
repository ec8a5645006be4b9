// A provider with part of telmate/proxmox's schema, of the release that its argument names. It has no cloud: it answers
// each request with the value that it was given, so that Terraform itself holds state against the schema.
import * as http2 from "node:http2";
import type { AddressInfo } from "node:net";

const varint = (number: number): number[] => (number < 128 ? [number] : [(number % 128) + 128, ...varint(number >> 7)]);

/** One field of a protobuf message. */
function field(tag: number, ...parts: (Buffer | string)[]): Buffer {
  const body = Buffer.concat(parts.map((part) => Buffer.from(part)));
  return Buffer.concat([Buffer.from([tag * 8 + 2, ...varint(body.length)]), body]);
}

const integer = (tag: number, value: number): Buffer => Buffer.from([tag * 8, value]);

function readField(message: Buffer, tag: number): Buffer {
  let offset = 0;
  const next = (): number => {
    const byte = message[offset++] ?? 0;
    return byte < 128 ? byte : byte - 128 + 128 * next();
  };
  while (offset < message.length) {
    const [key, length] = [next(), next()];
    if (key === tag * 8 + 2) return message.subarray(offset, offset + length);
    if (key % 8 === 2) offset += length;
  }
  return Buffer.alloc(0);
}

const attributes = (types: Record<string, string>): Buffer[] =>
  Object.entries(types).map(([name, type]) => field(2, field(1, name), field(2, `"${type}"`), integer(5, 1)));

const backup = process.argv[2] === "2.9.11" ? "number" : "bool";
const disk = attributes({ type: "string", storage: "string", size: "string", backup });
const disks = field(3, field(1, "disk"), field(2, ...disk), integer(3, 2));
const vm = field(2, ...attributes({ name: "string", target_node: "string" }), disks);

/** By method of plugin protocol 5. Any other gets an empty message. */
const answers: Record<string, (request: Buffer) => Buffer> = {
  GetSchema: () => Buffer.concat([field(1, field(2)), field(2, field(1, "proxmox_vm_qemu"), field(2, vm))]),
  UpgradeResourceState: (request) => field(1, field(2, readField(readField(request, 3), 1))),
  ReadResource: (request) => field(1, readField(request, 2)),
  PlanResourceChange: (request) => field(1, readField(request, 3)),
  ApplyResourceChange: (request) => field(1, readField(request, 3)),
};

const server = http2.createServer().on("stream", (stream: http2.ServerHttp2Stream, headers) => {
  const method = String(headers[":path"]).split("/")[2] ?? "";
  stream.on("error", () => undefined);
  const chunks: Buffer[] = [];
  stream.on("data", (chunk: Buffer) => chunks.push(chunk));
  stream.on("end", () => {
    if (stream.destroyed) return;
    const message = answers[method]?.(Buffer.concat(chunks).subarray(5)) ?? Buffer.alloc(0);
    const frame = Buffer.alloc(5);
    frame.writeUInt32BE(message.length, 1);
    stream.respond({ "content-type": "application/grpc" }, { waitForTrailers: true });
    stream.on("wantTrailers", () => stream.sendTrailers({ "grpc-status": "0" }));
    stream.end(Buffer.concat([frame, message]));
    if (method === "Shutdown") stream.on("close", () => process.exit());
  });
});
server.listen(0, "127.0.0.1", () => console.log(`1|5|tcp|127.0.0.1:${(server.address() as AddressInfo).port}|grpc`));
