import { atLeast, count, type Work } from '../bench.js';
import { execute } from '../process.js';
import { requireAgreement } from '../tools/duckdb.js';
import { dbtProject, tidemarkProject } from '../tools/projects.js';
import { byTurns } from '../turns.js';
import { eventsSql, loadEvents } from './events.js';
import { manyModels, modelName } from './many-models.js';

const MODELS = 5;

export const idle: Work = async (bench) => {
  const tidemark = tidemarkProject(bench, manyModels(MODELS));
  const dbt = await dbtProject(bench, manyModels(MODELS));
  await loadEvents(bench, eventsSql({ rows: 10_000, days: 30 }), tidemark, dbt);
  for (const { command } of [tidemark, dbt]) await execute(command('run'));
  const timings = await byTurns(bench.rounds, {
    tidemark: { label: 'Tidemark, warm cache', command: tidemark.command('run') },
    dbt: { label: 'dbt, warm cache', command: dbt.command('run') },
  });
  let rows = 0;
  for (let index = 0; index < MODELS; index++)
    rows += await requireAgreement(tidemark.table(modelName(index)), dbt.table(modelName(index)));
  return {
    title: `A further run of ${MODELS} models, with no new data`,
    timings: Object.values(timings),
    targets: [atLeast('faster than dbt', timings.dbt.seconds / timings.tidemark.seconds, 3)],
    notes: [
      `Tidemark passes its models by, and dbt runs them. Both projects hold the same ${count(rows)} rows.`,
    ],
  };
};
