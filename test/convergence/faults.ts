import { TransientError } from '../../src/base/errors.js';
import type { Store } from '../../src/runner/ports/store.js';
import type { Session, Warehouse } from '../../src/runner/ports/warehouse.js';
import type { Fault } from './story.js';

/** The ports of one command, with `fault` in their way. `finish` makes the writes that it never reached. */
export function withFault(
  fault: Fault,
  { store, warehouse }: { store: Store; warehouse: Warehouse },
  execute: (sql: string) => Promise<unknown>,
) {
  let writes = 0;
  let isKilled = false;

  /** A killed process reaches nothing, so its leases and its run stay as they were. */
  const mortal = <T extends object>(port: T): T =>
    new Proxy(port, {
      get: (target, name) =>
        isKilled && name !== 'close' && typeof target[name] === 'function'
          ? () => Promise.reject(new Error('the process was killed'))
          : target[name],
    });

  async function writeSource<T>(between: () => Promise<T>): Promise<T> {
    if (fault.kind !== 'source-written') return between();
    await execute(fault.before);
    const result = await between();
    if (fault.after) await execute(fault.after);
    return result;
  }

  const submitOn =
    (session: Session): Session['submit'] =>
    async (script, batch) => {
      if (writes++ !== fault.atWrite) return session.submit(script, batch);
      const complete = async () => {
        const id = await session.submit(script, batch);
        await session.outcome(id, Infinity);
        return id;
      };
      if (fault.kind === 'source-written') return writeSource(complete);
      if (fault.kind !== 'killed-before') await complete();
      isKilled = fault.kind !== 'reply-lost';
      throw new TransientError('the connection was lost');
    };

  return {
    store: mortal(store),
    warehouse: mortal<Warehouse>({
      ...warehouse,
      async open(options) {
        const session = await warehouse.open(options);
        return mortal({ ...session, submit: submitOn(session) });
      },
    }),
    async finish() {
      if (writes <= fault.atWrite) await writeSource(async () => undefined);
    },
  };
}
