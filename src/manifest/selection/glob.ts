/** Whether `text` fits a pattern with `*`, `?` and `[a-z]`. It never goes back past the last star, so none is slow. */
export function matchesGlob(pattern: string, text: string): boolean {
  if (!/[*?[]/.test(pattern)) return pattern === text;
  const pieces = pattern.match(/\[[^\]]{1,100}\]|[^]/g) ?? [];
  let [piece, at] = [0, 0];
  let star: { piece: number; at: number } | undefined;
  while (at < text.length) {
    const next = pieces[piece];
    if (next === '*') star = { piece: ++piece, at };
    else if (next !== undefined && fits(next, text.charAt(at))) [piece, at] = [piece + 1, at + 1];
    else if (star) [piece, at] = [star.piece, ++star.at];
    else return false;
  }
  return pieces.slice(piece).every((rest) => rest === '*');
}

function fits(piece: string, character: string): boolean {
  if (piece.length === 1) return piece === '?' || piece === character;
  const isNegated = piece.startsWith('[!');
  const members = piece.slice(isNegated ? 2 : 1, -1).match(/[^]-[^]|[^]/g) ?? [];
  const isMember = members.some((it) => it.charAt(0) <= character && character <= it.slice(-1));
  return isMember !== isNegated;
}
