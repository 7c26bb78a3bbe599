import { execFile } from 'node:child_process';
import { ModelError } from '../base/errors.js';
import type { PythonJob } from '../runner/ports/ports.js';
import type { QueryResult } from '../sql-text/catalog.js';

const MISSING = 3;
const OUTPUT_BYTES_MAX = 256 * 1024 * 1024;

/** Reads a job from standard input, and writes the rows as exact text. What the model prints goes to standard error. */
const PROGRAM = `
import datetime, decimal, json, re, sys
result, sys.stdout = sys.stdout, sys.stderr
try:
    import pandas
    from snowflake.snowpark import Session, types as t
except ImportError:
    sys.exit(${MISSING})

def moment(text):
    head, fraction, zone = re.fullmatch(r"(.*?:\\d\\d:\\d\\d)(?:\\.(\\d+))?(.*)", text).groups()
    return head + "." + (fraction or "").ljust(6, "0")[:6] + zone

def reader(kind):
    name, *sizes = re.findall(r"\\w+", kind)
    if name == "NUMBER" and sizes[1:] in ([], ["0"]): return t.LongType(), int
    if name == "NUMBER": return t.DecimalType(*map(int, sizes)), decimal.Decimal
    if name.startswith("TIMESTAMP"):
        zone = t.TimestampTimeZone.NTZ if name == "TIMESTAMP_NTZ" else t.TimestampTimeZone.TZ
        return t.TimestampType(zone), lambda text: datetime.datetime.fromisoformat(moment(text))
    return {
        "FLOAT": (t.DoubleType(), float),
        "BOOLEAN": (t.BooleanType(), lambda text: text == "true"),
        "DATE": (t.DateType(), datetime.date.fromisoformat),
        "TIME": (t.TimeType(), lambda text: datetime.time.fromisoformat(moment(text))),
        "BINARY": (t.BinaryType(), bytes.fromhex),
        "VARIANT": (t.VariantType(), json.loads),
    }.get(name, (t.StringType(), str))

def type_name(kind):
    if isinstance(kind, t.DecimalType): return f"NUMBER({kind.precision},{kind.scale})"
    if isinstance(kind, t.TimestampType): return "TIMESTAMP_TZ" if kind.tz.value in ("tz", "ltz") else "TIMESTAMP_NTZ"
    for classes, name in [
        ((t.LongType, t.IntegerType, t.ShortType, t.ByteType), "NUMBER(38,0)"), ((t.DoubleType, t.FloatType), "FLOAT"),
        (t.BooleanType, "BOOLEAN"), (t.DateType, "DATE"), (t.TimeType, "TIME"), (t.BinaryType, "BINARY"),
        ((t.VariantType, t.ArrayType, t.MapType), "VARIANT"),
    ]:
        if isinstance(kind, classes): return name
    return "VARCHAR"

def text_of(value):
    if value is None or pandas.isna(value): return None
    return value.hex() if isinstance(value, (bytes, bytearray)) else str(value)

job = json.load(sys.stdin)
session = Session.builder.configs({"local_testing": True, "disable_local_testing_telemetry": True}).create()
for table in job["tables"]:
    readers = [reader(column["type"]) for column in table["columns"]]
    quoted = ['"' + column["name"].replace('"', '""') + '"' for column in table["columns"]]
    schema = t.StructType([t.StructField(name, kind) for name, (kind, _) in zip(quoted, readers)])
    rows = [[None if text is None else read(text) for text, (_, read) in zip(row, readers)] for row in table["rows"]]
    session.create_dataframe(rows, schema).write.save_as_table(table["name"], mode="overwrite")
module = {"__name__": "model"}
exec(compile(job["code"], "model", "exec"), module)
module["main"](session)
output = session.table(job["output"])
columns = [{"name": re.sub(r'^"|"$', "", field.name).replace('""', '"'), "type": type_name(field.datatype)} for field in output.schema.fields]
json.dump({"columns": columns, "rows": [[text_of(value) for value in row] for row in output.collect()]}, result)
`;

/** Runs a Python model through Snowpark's local testing, in the user's own Python. */
export function runWithSnowpark(job: PythonJob): Promise<QueryResult> {
  const python = process.env.TIDEMARK_PYTHON ?? 'python3';
  const env = { ...process.env, SNOWFLAKE_DISABLE_PLATFORM_DETECTION: 'true', PYTHONUTF8: '1' };
  return new Promise((resolve, reject) => {
    const child = execFile(
      python,
      ['-c', PROGRAM],
      { env, maxBuffer: OUTPUT_BYTES_MAX },
      (error, stdout, stderr) => {
        if (!error) resolve(JSON.parse(stdout) as QueryResult);
        else if (error.code === MISSING || error.code === 'ENOENT') {
          const fix = `run "pip install 'snowflake-snowpark-python[localtest,pandas]'", or set TIDEMARK_PYTHON to a Python that has it`;
          reject(
            new ModelError(
              `a Python model runs locally through Snowpark, which ${python} does not have: ${fix}`,
            ),
          );
        } else {
          const line = [
            ...stderr.matchAll(/File "model", line (\d+), in (?!main|_|ref|source|<lambda>)/g),
          ].at(-1)?.[1];
          const cause = stderr.trim().split('\n').at(-1) ?? error.message;
          reject(
            new ModelError(
              `its function failed${line === undefined ? '' : ` at line ${line}`}: ${cause}`,
            ),
          );
        }
      },
    );
    // If Python has ended without reading, its exit says why.
    child.stdin?.on('error', () => undefined).end(JSON.stringify(job));
  });
}
