// dbt's four generic tests. Each gives the rows that fail, under dbt's column names.
import { quoteText } from '../../sql-text/quoting.js';
import { hostFunction, isTruthy, iterate, toText, type Value } from '../../template/index.js';

const unique = () =>
  hostFunction('unique', ['model', 'column_name'], (model, name) => {
    const column = toText(name);
    return `select ${column} as unique_field, count(*) as n_records from ${toText(model)}
where (${column}) is not null group by ${column} having count(*) > 1`;
  });

const notNull = () =>
  hostFunction('not_null', ['model', 'column_name'], (model, column) => {
    return `select * from ${toText(model)} where (${toText(column)}) is null`;
  });

/** dbt pastes a value between quotes, so its users double a quote themselves. Both ways work. */
const literal = (value: Value): string => quoteText(toText(value).replace(/''|\\'/g, "'"));

const acceptedValues = () =>
  hostFunction(
    'accepted_values',
    ['model', 'column_name', 'values', 'quote?'],
    (model, name, values, quote = true) => {
      const column = toText(name);
      const list = iterate(values).map(isTruthy(quote) ? literal : toText);
      return `select ${column} as value_field, count(*) as n_records from ${toText(model)}
where (${column}) not in (${list.join(', ')}) group by ${column}`;
    },
  );

const relationships = () =>
  hostFunction('relationships', ['model', 'column_name', 'to', 'field'], (model, name, to, key) => {
    const column = toText(name);
    return `select child.from_field
from (select ${column} as from_field from ${toText(model)} where (${column}) is not null) as child
left join (select ${toText(key)} as to_field from ${toText(to)}) as parent
  on child.from_field = parent.to_field
where parent.to_field is null`;
  });

export const BUILTIN_TESTS: ReadonlyMap<string, () => Value> = new Map([
  ['test_unique', unique],
  ['test_not_null', notNull],
  ['test_accepted_values', acceptedValues],
  ['test_relationships', relationships],
]);
