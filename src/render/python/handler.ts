import { toPlain } from '../../base/yaml-tags.js';
import { ModelError } from '../../base/errors.js';
import type { PythonCode } from '../../manifest/code.js';
import type { Model } from '../../manifest/manifest.js';
import { qualified } from '../../sql-text/quoting.js';
import { pythonRowsOf } from '../../statements/ledger/python-rows.js';
import { hostFunction, toText, type Value } from '../../template/index.js';
import type { RenderContext } from '../contract.js';
import { evaluateJinja } from '../dbt/context.js';
import { RelationValue } from '../dbt/relation.js';
import { optionalText } from '../dbt/templates.js';
import { printName } from '../names.js';
import { evaluate } from '../query.js';
import { subjectOfModel } from '../scope.js';

export interface PythonHandler {
  /** A module whose `main(session)` leaves the model's rows in `output`. */
  readonly code: string;
  readonly output: string;
  /** The tables that it may read. */
  readonly inputs: readonly string[];
}

/** What a call's arguments come to. The handler makes the same key. */
const keyOf = (kind: string) =>
  hostFunction(kind, ['name', 'other?', 'v?', 'version?'], (name: Value, other, v, version) =>
    [kind, ...[name, other, v ?? version].map((part) => optionalText(part) ?? '')].join('|'),
  );

const FRAME = `

class _TidemarkThis:
    def __init__(self, given):
        self.database, self.schema, self.identifier, self._name = given

    def __repr__(self):
        return self._name


class _TidemarkConfig:
    def __init__(self, values):
        self._values = values

    def __call__(self, *args, **kwargs):
        pass

    def get(self, key, default=None):
        return self._values.get(key, default)

    def meta_get(self, key, default=None):
        return (self._values.get("meta") or {}).get(key, default)


class _TidemarkDbt:
    def __init__(self, session, facts):
        self._table = lambda *parts: session.table(facts["tables"]["|".join(str(part) for part in parts)])
        self.config = _TidemarkConfig(facts["config"])
        self.this = _TidemarkThis(facts["this"])
        self.is_incremental = facts["is_incremental"]

    def ref(self, name, other="", v="", version=""):
        return self._table("ref", name, other, v or version)

    def source(self, name, table):
        return self._table("source", name, table, "")


def main(session):
    import json
    import snowflake.snowpark

    facts = json.loads(_TIDEMARK_FACTS)
    rows = model(_TidemarkDbt(session, facts), session)
    if not isinstance(rows, snowflake.snowpark.DataFrame):
        session.use_database(facts["this"][0])
        session.use_schema(facts["schema"])
        rows = session.create_dataframe(rows)
    rows.write.mode("overwrite").save_as_table(facts["output"], table_type="transient")
    return "OK"
`;

/** The model's file, with the `dbt` object and the `main` that a procedure needs. */
export async function renderPythonHandler(
  context: RenderContext,
  model: Model,
  python: PythonCode,
  incremental: boolean,
): Promise<PythonHandler> {
  const setting = { context, subject: subjectOfModel(model), options: { incremental } };
  const { value: tables } = await evaluate(setting, (scope) =>
    python.inputs.map((call) => {
      const code = { file: model.file, line: 1, text: `{{ ${call} }}` };
      const key = evaluateJinja(
        { ...scope, extra: { ref: keyOf('ref'), source: keyOf('source') } },
        code,
      );
      const table = evaluateJinja(scope, code);
      if (table instanceof RelationValue && table.parts.type === 'cte')
        throw new ModelError(
          `a Python model cannot read the ephemeral model of ${call}: make that a view`,
        );
      return [toText(key), toText(table)] as const;
    }),
  );
  const { written, config } = model.code;
  const rows = pythonRowsOf(model.relation, context.runId);
  const facts = {
    tables: Object.fromEntries(tables),
    config: toPlain(config),
    this: [written.database, written.schema, written.identifier, printName(written)],
    is_incremental: incremental,
    schema: rows.schema,
    output: qualified(rows),
  };
  // A JSON string is a Python string too.
  const code = `${python.text}\n\n_TIDEMARK_FACTS = ${JSON.stringify(JSON.stringify(facts))}\n${FRAME}`;
  const inputs = [...tables.map(([, name]) => name), ...(incremental ? [printName(written)] : [])];
  return { code, output: facts.output, inputs: [...new Set(inputs)] };
}
