import js from "@eslint/js";
import { defineConfig, globalIgnores } from "eslint/config";
import tseslint from "typescript-eslint";

// Each layer may import only those in earlier rows.
const layers = [
  ["model"],
  ["terraform", "matching"],
  ["history", "repair"],
  ["constructs"],
  ["commands", "jest"],
  ["cli"],
];

const layerRules = layers.flatMap((row, depth) =>
  row.map((layer) => {
    const patterns = layers
      .slice(depth)
      .flat()
      .filter((other) => other !== layer)
      .map((other) => ({ regex: `^(\\.\\./)+${other}(/|$)`, message: `${layer} must not depend on ${other}.` }));
    patterns.push({ regex: "^cdkt[fn](/|$)", message: "One entry point serves both frameworks, so import neither." });
    if (["model", "matching", "repair"].includes(layer)) {
      patterns.push({ regex: "^(constructs|node:(?!(crypto|util)$).*)$", message: `${layer} is pure.` });
    }
    return { files: [`lib/${layer}/**`], rules: { "no-restricted-imports": ["error", { patterns }] } };
  }),
);

export default defineConfig(
  globalIgnores(["dist", ".cache", "**/cdktf.out"]),
  js.configs.recommended,
  tseslint.configs.strict,
  {
    files: ["lib/**/*.ts", "scripts/**/*.ts", "bench/**/*.ts", "examples/**/*.ts"],
    extends: [tseslint.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { project: "./tsconfig.json" } },
    rules: { "@typescript-eslint/explicit-function-return-type": ["error", { allowExpressions: true }] },
  },
  {
    files: ["test/**"],
    rules: {
      "@typescript-eslint/no-explicit-any": "off",
      "@typescript-eslint/no-non-null-assertion": "off",
      "no-restricted-syntax": [
        "error",
        {
          selector: ":not(AwaitExpression) > CallExpression[callee.object.name='fc'][callee.property.name='assert']",
          message: "Await it, or the test passes before the property has run.",
        },
      ],
    },
  },
  layerRules,
);
