import { Construct } from "constructs";
import { type ImportProps, readImport } from "./import";
import { IMPORT_ID_PROPS } from "./import-ids";
import { PropsReader } from "./props-reader";
import type { InModule } from "./types";

export interface ReimportProps extends ImportProps {
  /**
   * The construct path that the resource had before you gave it a new id, relative to the scope.
   * @default - `from` is given
   */
  readonly fromPath?: string;
  /**
   * The old Terraform address. With a key, that instance alone is forgotten.
   * @default - `fromPath` is given
   */
  readonly from?: string | InModule;
  /**
   * The resource type at `fromPath`.
   * @default - the type of `to`
   */
  readonly fromType?: string;
}

/**
 * Forgets an object and imports it again in one apply, which Terraform allows only at a new address.
 * Instances that `ids` leaves out move as they are. A workspace that `idByWorkspace` leaves out fails its plan.
 */
export class Reimport extends Construct {
  public constructor(scope: Construct, id: string, props: ReimportProps) {
    super(scope, id);
    const reader = new PropsReader(this, props, ["to", "fromPath", "from", "fromType", ...IMPORT_ID_PROPS]);
    const declaration = readImport(reader, props);
    if (declaration.ids.some(({ collection }) => collection)) {
      reader.fail(
        "The keys of ids must be known at synth, as they say what to forget.",
        "List the keys; each id may be a token.",
      );
    }
    const from = reader.source("from", props.from, { fromPath: props.fromPath, type: props.fromType });
    reader.declare({ ...declaration, from });
  }
}
