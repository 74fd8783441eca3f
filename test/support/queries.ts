import { spyOn } from "bun:test";
import { AsyncLocalStorage } from "node:async_hooks";

const METHODS = ["get", "all", "column", "run", "insert"];

const counting = new AsyncLocalStorage();

/** The SQL statements of `action` and of the requests that arrive while it lasts. Those of sweeps are left out. */
export async function statementsOf(instance, action) {
  await instance.quiet();
  const { app, aroundRequest } = instance;
  const statements = [];
  using spies = new DisposableStack();
  for (const method of METHODS) {
    const original = app.db[method].bind(app.db);
    const record = (sql, bindings) => {
      counting.getStore()?.push(sql);
      return original(sql, bindings);
    };
    spies.use(spyOn(app.db, method).mockImplementation(record));
  }
  instance.aroundRequest = (handle) => counting.run(statements, handle);
  spies.defer(() => Object.assign(instance, { aroundRequest }));
  await counting.run(statements, action);
  return statements;
}

/**
 * How many statements a request such as `() => caller.get(…)` takes the second time. The clock stands still for both, so
 * that the second has no cache to fill, no "last used" to write and no missed time to make up for.
 */
export async function countQueries(instance, request) {
  using _ = instance.holdClock();
  await request();
  return (await statementsOf(instance, request)).length;
}
