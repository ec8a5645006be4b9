import type * as cdktf from "cdktf";
import type { IConstruct } from "constructs";

export type Lib = typeof cdktf;

export interface Framework {
  readonly name: "cdktf" | "cdktn";
  readonly lib: Lib;
}

function framework(name: Framework["name"]): Framework {
  return {
    name,
    // On demand, since an app in a process of its own would spend most of its time loading the other one.
    get lib() {
      // eslint-disable-next-line @typescript-eslint/no-require-imports
      return require(name);
    },
  };
}

export const frameworks: [Framework, Framework] = [framework("cdktf"), framework("cdktn")];

/** The framework whose stack holds `scope`. */
export function libOf(scope: IConstruct): Lib {
  const found = frameworks.find(({ lib }) => scope.node.scopes.some((s) => s instanceof lib.TerraformStack));
  if (!found) throw new Error(`${scope.node.path} is not in a stack.`);
  return found.lib;
}
