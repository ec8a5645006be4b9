import { Construct } from "constructs";
import type { ImportDeclaration } from "./declarations";
import { isModule } from "./framework";
import { IMPORT_ID_PROPS, type ImportIdProps, readImportIds } from "./import-ids";
import { PropsReader } from "./props-reader";
import type { InModule, Resource } from "./types";

export interface ImportProps extends ImportIdProps {
  /** The resource that is to manage the object. */
  readonly to: Resource | string | InModule;
}

/** Brings existing objects under a resource. A workspace that `idByWorkspace` leaves out creates its own. */
export class Import extends Construct {
  public constructor(scope: Construct, id: string, props: ImportProps) {
    super(scope, id);
    const reader = new PropsReader(this, props, ["to", ...IMPORT_ID_PROPS]);
    reader.declare(readImport(reader, props));
  }
}

export function readImport(reader: PropsReader, props: ImportProps): ImportDeclaration {
  const to = reader.reference("to", props.to);
  if (to.address?.isModule ?? isModule(to.element)) {
    reader.fail("to is a module, but Terraform imports resources.", 'Write to: { module, address: "TYPE.NAME" }.');
  }
  const ids = readImportIds(reader, props);
  if (to.address?.key !== undefined && ids.some((each) => each.collection ?? each.key !== undefined)) {
    reader.fail("It has a key both in the address and in the ids.", "Leave the key out of the address.");
  }
  return {
    kind: "import",
    origin: reader.origin,
    to,
    ids,
    allowReplace: reader.flag("allowReplace", props.allowReplace),
  };
}
