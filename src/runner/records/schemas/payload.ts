import { checkFormat } from '../../../base/formats.js';
import { checkStored, type Schema } from '../../../base/schema.js';

const PLACE = {
  what: "the execution's state",
  hint: 'start a new execution, with an input such as {"retry": "RUN_ID"}',
};

/** Step Functions holds what an execution carries, so another release or a person may have written it. */
export function checkPayload(schema: Schema<unknown>, payload: { readonly format: number }): void {
  checkFormat('payload', PLACE.what, payload.format);
  checkStored(schema, payload, PLACE);
}
