import { spyOn } from "bun:test";

/** The SQL statements that the server runs while `request` lasts, such as `() => caller.get(…)`. */
export async function statementsOf(instance, request) {
  await instance.quiet();
  const spies = ["get", "all", "column", "run", "insert"].map((method) => spyOn(instance.app.db, method));
  try {
    await request();
    return spies.flatMap((spy) => spy.mock.calls.map(([sql]) => sql));
  } finally {
    for (const spy of spies) spy.mockRestore();
  }
}

export async function countQueries(instance, request) {
  return (await statementsOf(instance, request)).length;
}
