import path from "node:path";
import { checkVersion, type Context, run } from "./binary";
import { hasKind } from "./errors";
import { withPrivateDirectory } from "./files";
import { parsePlan, type Plan } from "./plan";
import { tryReadOutline } from "./plan-log";

export interface PlanOptions {
  /**
   * Whether to read each object from its provider first.
   * @default true
   */
  readonly refresh?: boolean;
  /**
   * Gets what was planned before `prevent_destroy` stopped the plan, which tells why. The call still fails.
   * @default that part is not read
   */
  readonly onPrevented?: (partial: Plan) => void;
  /**
   * Unless an object is replaced, gives only the addresses that are created or deleted. That spares `show`, which
   * prints each object four times.
   * @default false
   */
  readonly outline?: boolean;
}

/** Plans in an initialized directory. The saved plan holds secrets, so it does not outlive the call. */
export function runPlan(context: Context, { refresh = true, onPrevented, outline }: PlanOptions = {}): Promise<Plan> {
  return withPrivateDirectory(async (directory) => {
    const file = path.join(directory, "plan.tfplan");
    const show = async (): Promise<Plan> =>
      parsePlan(await run(context, "show", ["-json", file]), "The output of show");
    try {
      const args = ["-json", "-input=false", `-out=${file}`, ...(refresh ? [] : ["-refresh=false"])];
      const log = await run(context, "plan", args);
      const outlined = outline && tryReadOutline(log);
      if (outlined) return outlined;
    } catch (error) {
      // The error of the plan says more than a failure to read what it left.
      if (onPrevented && hasKind(error, "destroy-prevented")) await show().then(onPrevented, () => undefined);
      throw error;
    }
    const plan = await show();
    checkVersion(context, plan.terraformVersion);
    return plan;
  });
}
