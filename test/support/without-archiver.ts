// Half the time that cdktf takes to load goes to `archiver`, which it only ever calls in a process of its own.
import { Module } from "node:module";

const file = require.resolve("archiver", { paths: [require.resolve("cdktf")] });
const refuse = (): never => {
  throw new Error("The apps of tests leave archiver out. See test/support/without-archiver.ts.");
};
require.cache[file] = Object.assign(new Module(file), { exports: refuse, loaded: true });
