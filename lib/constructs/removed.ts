import { Construct } from "constructs";
import { PropsReader } from "./props-reader";
import type { InModule } from "./types";

export interface RemovedProps {
  /**
   * The Terraform address of a resource, a module call, or one instance of either.
   * @default - `fromPath` is given
   */
  readonly from?: string | InModule;
  /**
   * The old construct path, relative to the scope. It needs `type`.
   * @default - `from` is given
   */
  readonly fromPath?: string;
  /**
   * The resource type at `fromPath`, or `"module"` for a module call.
   * @default - `from` is given
   */
  readonly type?: string;
  /**
   * Destroys the objects.
   * @default false - they leave the state and stay as they are
   */
  readonly destroy?: boolean;
}

/** Says what becomes of objects whose code is gone. */
export class Removed extends Construct {
  public constructor(scope: Construct, id: string, props: RemovedProps) {
    super(scope, id);
    const reader = new PropsReader(this, props, ["from", "fromPath", "type", "destroy"]);
    const from = reader.source("from", props.from, props);
    if (props.fromPath !== undefined && props.type === undefined) {
      reader.fail("A path does not tell what stood there.", 'Add type: "RESOURCE_TYPE", or type: "module".');
    }
    reader.declare({ kind: "removal", origin: reader.origin, from, destroy: reader.flag("destroy", props.destroy) });
  }
}
