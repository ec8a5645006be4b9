import type { Configuration } from "../../model/configuration";
import type { Diagnostic } from "../../model/diagnostics";
import { objectsIn } from "../../model/json";
import { hasKind, TerraformError } from "../../terraform";
import type { Root } from "../roots";

/** Finds the stacks whose states lack an output that they declare and that the consumer reads. */
export async function findPendingOutputs(consumer: Root, all: readonly Root[]): Promise<Diagnostic[]> {
  const text = JSON.stringify(consumer.model().configuration.files);
  const read = new Set(text.match(/(?<=terraform_remote_state\.[\w-]+\.outputs\.)[\w-]+/g));
  const findings: Diagnostic[] = [];
  for (const producer of all.filter(({ name }) => consumer.stack?.dependencies.includes(name))) {
    const wanted = outputsOf(producer.model().configuration).filter((name) => read.has(name));
    const [missing] = wanted.length > 0 ? await missingOutputs(producer, wanted) : [];
    if (missing === undefined) continue;
    findings.push({
      code: "output-pending",
      path: consumer.name,
      message: `It is not verified. It reads the output ${missing}, which will not exist until ${producer.name} is applied.`,
      fix: `Deploy ${producer.name}, and verify ${consumer.name} before you deploy that. To go on until then, allow "${consumer.name}:".`,
    });
  }
  return findings;
}

function outputsOf({ files }: Configuration): string[] {
  return files.flatMap(({ output }) => objectsIn(output).flatMap((blocks) => Object.keys(blocks)));
}

async function missingOutputs({ terraform }: Root, wanted: readonly string[]): Promise<readonly string[]> {
  try {
    const { outputs } = (await terraform.pullState()).file;
    return wanted.filter((name) => !Object.hasOwn(outputs, name));
  } catch (error) {
    if (!(error instanceof TerraformError) || error.kind === "interrupted") throw error;
    // A state that cannot be read proves nothing, so the consumer's error stands.
    return hasKind(error, "workspace-missing") ? wanted : [];
  }
}
