export interface MoveOptions {
  /** Moves to make: the new construct path or logical id, by the old one. */
  readonly move?: Readonly<Record<string, string>>;
  /** Makes no move that `move` does not state. */
  readonly noMove?: boolean;
}
