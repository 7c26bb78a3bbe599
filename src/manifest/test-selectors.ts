import type { Manifest, Test } from './manifest.js';
import { type Selection, selectNodes } from './selectors.js';

/** The tests that a selection names, and those that come with the models and sources that it names. */
export const selectTests = (manifest: Manifest, selection: Selection): Test[] =>
  selectNodes(manifest, selection).flatMap(({ test }) => test ?? []);
