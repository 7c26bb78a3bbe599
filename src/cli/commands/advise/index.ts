import { withSession } from '../../../runner/index.js';
import { adviseProject } from './project-advice.js';
import { adviceLines } from './text.js';
import { chosenModels } from '../../change/prepare.js';
import type { Command } from '../../context.js';
import { print } from '../../output/print.js';
import { parseVars } from '../../start-run.js';

interface AdviseOptions {
  readonly select?: readonly string[];
  readonly exclude?: readonly string[];
  readonly vars?: string;
  readonly strict?: boolean;
  readonly measure?: boolean;
}

export default (async (context, _args, { select = [], exclude = [], vars, strict, measure }) => {
  const given = { select, exclude, vars: parseVars(vars) };
  const { manifest } = await context.compile(given.vars);
  const request = {
    manifest,
    models: await chosenModels(context, manifest, given),
    nowMs: context.clock.nowMs(),
    measure,
  };
  const warehouse = await context.warehouse();
  const advice = await withSession(warehouse, { tag: { kind: 'advise' } }, (session) =>
    adviseProject({ ...request, warehouse: { capabilities: warehouse.capabilities, session } }),
  );
  print(context, advice, () => adviceLines(advice));
  const warned = advice.findings.some(({ level }) => level === 'warning');
  return (strict && warned) || advice.unchecked.some(({ what }) => what === 'measure') ? 1 : 0;
}) satisfies Command<AdviseOptions>;
