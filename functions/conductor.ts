import type { Ports } from '../src/runner/ports/ports.js';
import {
  awaitModels,
  conduct,
  type ConductorRequest,
  type WakeRequest,
} from '../src/runner/runs/conduct.js';
import { type ModelRequest, workOnModel } from '../src/runner/runs/model-execution.js';
import { lambdaHandler } from './middleware.js';

type Request = ConductorRequest | WakeRequest | ModelRequest;

/** A model's execution comes here only to say that its worker keeps failing. */
export const createHandler = (ports: Ports) =>
  lambdaHandler(ports, 'conductor', (request: Request): Promise<unknown> => {
    if ('token' in request) return awaitModels(ports, request);
    return 'model' in request ? workOnModel(ports, request) : conduct(ports, request);
  });
