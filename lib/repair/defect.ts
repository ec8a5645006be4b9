import type { Diagnostic } from "../model/diagnostics";

/** Something in state that a provider cannot read, or that a declaration changes. Its `path` is the stack's name. */
export interface Defect extends Diagnostic {
  /** Such as `disk[0].backup`. The key of a map is left out, as in `labels[]`. */
  readonly attribute?: string;
  /** The kind of value that state holds, with the value itself if that is a bool or number and not sensitive. */
  readonly found?: string;
  /** The type in the provider's schema. */
  readonly expected?: string;
  /** What `doctor --fix` does about it. Absent if it takes a decision of yours. */
  readonly repair?: string;
}

/** Something worth knowing that is no defect. */
export interface Remark {
  readonly stack: string;
  readonly address?: string;
  readonly message: string;
}
