import { explain } from '../../base/errors.js';
import { SOURCE } from '../../triggers/bus-event.js';
import type { Ports } from '../ports/ports.js';
import { withSession } from '../ports/warehouse.js';

type ProbeName = 'sign-in' | 'alert' | 'bus' | 'machines';

type Probed = Record<ProbeName, { readonly passed: boolean; readonly detail: string }>;

/** Tries, for `doctor`, what only a deployed function can: its role, its network and its secret. */
export async function probe(ports: Ports): Promise<Probed> {
  const { name, environment } = ports.manifest;
  const attempt = (work: Promise<unknown>, detail?: string) =>
    work.then(
      (said) => ({ passed: true, detail: detail ?? String(said) }),
      (error: unknown) => ({ passed: false, detail: explain(error) }),
    );
  const test = {
    subject: `${name} ${environment.name}: a test of alerts`,
    text: 'Someone ran tidemark doctor. Nothing is wrong: failures will be sent here too.',
  };
  const event = { source: SOURCE, 'detail-type': 'Doctor Ran', detail: {} };
  const [signIn, alert, bus, machines] = await Promise.all([
    attempt(trySignIn(ports)),
    attempt(ports.notifier.send(test), 'a function published a test alert: check that it arrives'),
    attempt(ports.bus.publish([event]), 'a function put an event on the bus'),
    attempt(
      Promise.all([ports.workflow.status('doctor'), ports.workflow.modelStatus('doctor')]),
      'a function reached both state machines',
    ),
  ]);
  return { 'sign-in': signIn, alert, bus, machines };
}

async function trySignIn({ warehouse, manifest }: Ports): Promise<string> {
  const { rows } = await withSession(warehouse, { tag: { kind: 'doctor' } }, (session) =>
    session.query('SELECT CURRENT_USER(), CURRENT_ROLE(), CURRENT_WAREHOUSE()'),
  );
  const [user, role, found] = rows[0] ?? [];
  const secret = manifest.environment.snowflake?.secret;
  const how = secret === undefined ? 'by workload identity' : `with the key in ${secret}`;
  const who = `a function signed in ${how} as ${user ?? ''}, with role ${role ?? ''}`;
  if (!found) throw new Error(`${who}, but with no warehouse`);
  return `${who} and warehouse ${found}`;
}
