export default {
  roots: ["<rootDir>/test"],
  testMatch: ["**/*.test.ts"],
  // Jest requires an ES module only behind a flag of Node's, so these libraries are compiled as the tests are.
  transformIgnorePatterns: [
    "/node_modules/(?!(fast-check|pure-rand|p-limit|yocto-queue|cross-spawn|path-key|commander)/)",
  ],
  transform: { "^.+\\.[jt]s$": ["@swc/jest", { jsc: { target: "esnext", parser: { syntax: "typescript" } } }] },
  moduleNameMapper: { "^cdktf-migrate(/commands|/jest)?$": "<rootDir>/lib$1/index.ts" },
  globalSetup: "<rootDir>/test/support/global-setup.ts",
  testSequencer: "<rootDir>/test/support/sequencer.mjs",
  testTimeout: 180_000,
  maxWorkers: "100%",
};
