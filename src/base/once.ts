/** Makes the value at the first call, and gives the same one after. A call that throws is not kept. */
export function once<T>(make: () => T): () => T {
  let made: { value: T } | undefined;
  return () => (made ??= { value: make() }).value;
}
