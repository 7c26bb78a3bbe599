import { memoized } from '../../render/lookup.js';
import type { Project } from '../project.js';
import type { Style } from '../../data-files/formats/column-profile.js';

/** `TO_DATE(…, 'DD/MM/YYYY')` and its kin, with any format but ISO's. */
const PARSES_DATES =
  /to_(?:date|timestamp\w*)\s*\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*?,\s*'(?!YYYY-?MM)[^']*YY/i;
/** `REPLACE(…, ',', '.')`. */
const PARSES_COMMAS = /,\s*','\s*,\s*'\.'\s*\)/;

const parsedIn = memoized((project: Project) => {
  const { model, macro } = project.packages[0].files;
  const texts = [...model, ...macro]
    .filter(({ extension }) => extension === 'sql')
    .map(({ file }) => project.read(file));
  return {
    dates: texts.some((text) => PARSES_DATES.test(text)),
    commas: texts.some((text) => PARSES_COMMAS.test(text)),
  };
});

/**
 * dbt and SQLMesh leave `25/03/2024` and `1.250,5` as text, so projects parse them in SQL. Given a
 * date or a number instead, that SQL would answer NULL or a hundred times too much.
 */
export const parsesItself = (project: Project, style: Style): boolean =>
  style === 'comma' ? parsedIn(project).commas : style !== 'point' && parsedIn(project).dates;
