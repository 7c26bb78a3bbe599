/** Names an item, and says what it holds. */

export interface Key<T> {
  readonly partition: string;
  readonly sort: string;
  /** Never set: it only ties the key to its type. */
  readonly holds?: T;
  /** Reads a value that an earlier release may have stored. */
  readonly upgrade?: (stored: unknown) => T;
}
