import type { Ports } from '../src/runner/ports/ports.js';
import { type ModelRequest, workOnModel } from '../src/runner/runs/model-execution.js';
import { lambdaHandler } from './middleware.js';

export const createHandler = (ports: Ports) =>
  lambdaHandler(ports, 'worker', (request: ModelRequest) => workOnModel(ports, request));
