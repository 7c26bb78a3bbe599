import { runProgram } from '../../src/cli/program.js';
import { captured } from '../cli/bikes.js';
import { type Files, projectFolder } from './folders.js';

/** A project in a folder, and whole command lines run on it in this process. */
export function commandLineOn(files: Files) {
  const directory = projectFolder(files);
  const text = (...words: string[]) =>
    captured(() => runProgram([...words, '--project', directory]));
  const json = async (...words: string[]) => {
    const { code, stdout, stderr } = await text(...words, '--json');
    return { code, stderr, ...JSON.parse(stdout) };
  };
  /** The exit code, and each model's status. */
  const run = async (...words: string[]) => {
    const { code, runs = [] } = await json(...words);
    const models = runs.flatMap((each) => each.models);
    return { code, ...Object.fromEntries(models.map(({ name, status }) => [name, status])) };
  };
  const rows = async (sql: string) => (await json('sql', sql)).rows.map((row) => row.join(' '));
  return { directory, text, json, run, rows };
}
