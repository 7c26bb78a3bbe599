import type { Ports } from '../src/runner/ports/ports.js';
import { type StepRequest, workOnNode } from '../src/runner/runs/step-node.js';
import { lambdaHandler } from './middleware.js';

export const createHandler = (ports: Ports) =>
  lambdaHandler(ports, 'worker', (request: StepRequest) => workOnNode(ports, request));
