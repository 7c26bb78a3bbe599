import { conduct, type ConductorRequest } from '../src/runner/runs/conduct.js';
import type { Ports } from '../src/runner/ports/ports.js';
import { lambdaHandler } from './middleware.js';

export const createHandler = (ports: Ports) =>
  lambdaHandler(ports, 'conductor', (request: ConductorRequest) => conduct(ports, request));
