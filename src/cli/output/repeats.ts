const PLACE = /^(\S+?): (?=\S)/;
const PLACES_MAX = 3;

/** Each warning once. Those that differ only in their place say how many more there are. */
export function countRepeats(warnings: readonly string[]): string[] {
  const groups = new Map<string, string[]>();
  for (const warning of warnings) {
    const text = warning.replace(PLACE, '');
    const group = groups.get(text) ?? [];
    groups.set(text, group);
    group.push(warning);
  }
  return [...groups.values()].map(([first = '', ...repeats]) => {
    if (repeats.length === 0) return first;
    const places = [
      ...new Set(repeats.filter((it) => it !== first).map((it) => PLACE.exec(it)?.[1])),
    ];
    const more = places.length > PLACES_MAX ? ', …' : '';
    const also =
      places.length > 0 ? `, also in ${places.slice(0, PLACES_MAX).join(', ')}${more}` : '';
    return `${first} (${repeats.length + 1} times${also})`;
  });
}
