// Runs `npm ci` when node_modules is missing or behind the lock file. Plain JavaScript, as nothing is installed yet.
import { execSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";

const packagesIn = (file) => (existsSync(file) ? JSON.parse(readFileSync(file, "utf8")).packages : {});

const installed = packagesIn("node_modules/.package-lock.json");
const behind = Object.entries(packagesIn("package-lock.json")).some(
  ([location, { version, optional }]) => location !== "" && !optional && installed[location]?.version !== version,
);

if (behind) execSync("npm ci --include=dev --no-audit --no-fund", { stdio: "inherit" });
