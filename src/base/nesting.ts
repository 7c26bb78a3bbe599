/** Whether JSON data has more than `levels` lists and objects inside one another. */
export const nestsPast = (data: unknown, levels: number): boolean =>
  typeof data === 'object' &&
  data !== null &&
  (levels === 0 || Object.values(data).some((item) => nestsPast(item, levels - 1)));
