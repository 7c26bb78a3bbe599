import { awsPorts } from '../aws-ports.js';
import { createHandler } from '../slack.js';

export const handler = createHandler(awsPorts());
