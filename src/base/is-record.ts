/** A JSON object or a YAML mapping, as opposed to a list, a scalar or null. */
export const isRecord = (value: unknown): value is Readonly<Record<PropertyKey, unknown>> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);
