import { isRecord } from '../../../base/is-record.js';
import type { InputName } from '../../../manifest/build.js';
import type { Test } from '../../../manifest/manifest.js';
import type { Entry } from './entries.js';
import { type Markup, markup, modelLink } from './markup.js';

const SQL_LENGTH_MAX = 20_000;

export interface ColumnDocs {
  readonly name: string;
  readonly type?: string | undefined;
  readonly description?: string | undefined;
  /** The columns of its inputs that its value comes from. Absent when that is not known. */
  readonly from?: readonly { readonly input: InputName; readonly column: string }[] | undefined;
}

export type Docs = ReadonlyMap<
  InputName,
  { readonly description?: string | undefined; readonly columns: readonly ColumnDocs[] }
>;

/** Besides its name and state, what a search finds it by. */
export function listSearchWords({ id, node }: Entry, docs: Docs): string[] {
  const { description = '', columns = [] } = docs.get(id) ?? {};
  return [
    description,
    ...node.tags.map((tag) => `tag:${tag}`),
    ...columns.flatMap((column) => [column.name, column.description ?? '']),
  ];
}

/** The generic test's name, if it is about this column of this entry. */
function nameColumnTest({ code: { body } }: Test, { id }: Entry, column: string): string[] {
  if (body.style !== 'generic' || body.target !== id || !isRecord(body.arguments)) return [];
  const tested = body.arguments.column_name;
  const isIts =
    typeof tested === 'string' && tested.replaceAll('"', '').toLowerCase() === column.toLowerCase();
  return isIts ? [body.test] : [];
}

function columnLink({ input, column }: NonNullable<ColumnDocs['from']>[number]): Markup {
  const name = input.replace(/^\w+:/, '');
  return markup`${modelLink(`${name}.${column}`, input.startsWith('model:') ? name : input)} `;
}

export function columnsSection(entry: Entry, docs: Docs): Markup | undefined {
  const columns = docs.get(entry.id)?.columns ?? [];
  if (columns.length === 0) return undefined;
  const rows = columns.map(({ name, type, description, from }) => {
    const tests = entry.tests.flatMap((test) => nameColumnTest(test, entry, name));
    const readers = entry.readBy.flatMap(({ id }) =>
      (docs.get(id)?.columns ?? [])
        .filter((other) =>
          other.from?.some(
            ({ input, column }) =>
              input === entry.id && column.toLowerCase() === name.toLowerCase(),
          ),
        )
        .map((other) => columnLink({ input: id, column: other.name })),
    );
    return markup`<div><dt><code>${name}</code> <span class="quiet">${type}</span></dt><dd>
      ${description && markup`<p class="description">${description}</p>`}
      ${tests.length > 0 && markup`<p><span class="quiet">Tested</span> ${tests.join(', ')}</p>`}
      ${!!from?.length && markup`<p><span class="quiet">From</span> ${from.map(columnLink)}</p>`}
      ${readers.length > 0 && markup`<p><span class="quiet">Feeds</span> ${readers}</p>`}</dd></div>`;
  });
  return markup`<h4>Columns</h4><dl class="columns">${rows}</dl>`;
}

export function testsSection({ tests }: Entry): Markup | undefined {
  if (tests.length === 0) return undefined;
  return markup`<h4>Tests</h4><ul class="tests">${tests.map(
    ({ name, severity }) =>
      markup`<li><code>${name}</code>${severity === 'warn' && markup` <span class="quiet">only warns</span>`}</li>`,
  )}</ul>`;
}

/** A seed's rows are data, and stay off the page. */
export function sqlSection({ model }: Entry): Markup | undefined {
  const body = model?.code.body;
  if (!body || !('template' in body)) return undefined;
  const { text } = body.template;
  return markup`<details class="more"><summary>SQL</summary><pre>${text.slice(0, SQL_LENGTH_MAX)}${text.length > SQL_LENGTH_MAX && '\n…'}</pre></details>`;
}
