import type { IConstruct } from "constructs";
import type { JsonObject } from "../../model/json";
import { isApp, logicalIdRule, type Stack } from "../framework";

// How both frameworks carry a value between stacks: an output in one, and a `terraform_remote_state` in the other.

interface Named {
  readonly friendlyUniqueId: string;
}

interface WiredStack extends Stack {
  registerOutgoingCrossStackReference(identifier: string): Named;
  registerIncomingCrossStackReference(fromStack: Stack): Named;
  dependsOn(stack: Stack): boolean;
  addDependency(stack: Stack): void;
  readonly synthesizer: { synthesize(session: object): void };
}

interface WiringApp {
  crossStackReference(producer: Stack, consumer: Stack, identifier: string): string;
}

/** Hears of each use of another stack's value. A synth finds them all before it renders any stack. */
export function onReference(
  root: IConstruct,
  listener: (producer: Stack, consumer: Stack, identifier: string) => void,
): void {
  if (!isApp(root)) return;
  const app = root as unknown as WiringApp;
  const wire = app.crossStackReference.bind(app);
  app.crossStackReference = (producer, consumer, identifier) => {
    const token = wire(producer, consumer, identifier);
    listener(producer, consumer, identifier);
    return token;
  };
}

export function outputFor(producer: Stack, identifier: string): string {
  return (producer as WiredStack).registerOutgoingCrossStackReference(identifier).friendlyUniqueId;
}

/** Gives the name that the output for an expression would have. */
export function outputNameRule(producer: Stack): (identifier: string) => string {
  const nameAt = logicalIdRule(producer);
  return (identifier) => nameAt([`cross-stack-output-${identifier}`.replaceAll("/", "--")]);
}

/** Adds the data source if the consumer lacks it. */
export function dataSourceFor(consumer: Stack, producer: Stack): string {
  return (consumer as WiredStack).registerIncomingCrossStackReference(producer).friendlyUniqueId;
}

/** Makes a stack read another, and deploy after it, unless that one has to deploy later. */
export function tryConnect(consumer: Stack, source: Stack): boolean {
  if (consumer === source || (source as WiredStack).dependsOn(consumer)) return false;
  (consumer as WiredStack).addDependency(source);
  dataSourceFor(consumer, source);
  return true;
}

/**
 * Runs once all stacks are prepared, while this one's dependencies can still change. The stacks of one synth get the
 * same `session`.
 */
export function aroundSynthesis(stack: Stack, wrapper: (synthesize: () => void, session: object) => void): void {
  const { synthesizer } = stack as WiredStack;
  const synthesize = synthesizer.synthesize.bind(synthesizer);
  synthesizer.synthesize = (session) => wrapper(() => synthesize(session), session);
}

/** Edits what a stack renders, and returns a function that gives its JSON without the edit. */
export function editOutput(
  stack: Stack,
  editJson: (json: JsonObject) => JsonObject,
  editHcl: (hcl: string) => string,
): () => JsonObject {
  const [renderJson, renderHcl] = [stack.toTerraform.bind(stack), stack.toHclTerraform.bind(stack)];
  stack.toTerraform = () => editJson(renderJson());
  stack.toHclTerraform = () => {
    const rendered = renderHcl();
    return { ...rendered, hcl: editHcl(rendered.hcl) };
  };
  return renderJson;
}
