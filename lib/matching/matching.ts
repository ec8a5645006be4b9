import type { Subject } from "./subject";

export interface MatchInput {
  /** Old objects whose address is gone. */
  readonly lost: readonly Subject[];
  /** New addresses. */
  readonly added: readonly Subject[];
  /** Pairs already known: the same address, a declaration, or the user's answer. */
  readonly kept: readonly { readonly before: Subject; readonly after: Subject }[];
  /**
   * The stack's construct id, with which logical ids began before CDKTF 0.17.
   *
   * @default - that scheme is recognised only for objects that have a path
   */
  readonly stackId?: string;
}

export interface Move {
  readonly from: Subject;
  readonly to: Subject;
}

export interface Pair extends Move {
  readonly reason: string;
}

export interface Leftover {
  readonly from: Subject;
  readonly reason: string;
  /** At most five, best first. */
  readonly candidates: Subject[];
}

/** Objects whose content now sits at an address that another old object had. Terraform rejects that as blocks. */
export interface Displacement {
  readonly kind: "swap" | "shift" | "reuse";
  readonly moves: Move[];
  /** Objects that lose their address to a move and have no new one. */
  readonly gone: Subject[];
}

/** Each lost object is in exactly one of these. */
export interface Matching {
  readonly pairs: Pair[];
  readonly leftovers: Leftover[];
  readonly displacements: Displacement[];
}
