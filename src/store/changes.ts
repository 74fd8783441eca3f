// A change that needs git or the network is made in two steps, because a transaction cannot wait for either.
import type { App } from "./app.ts";

/** What is left once the slow part is done. It is called in a transaction, and may still refuse. */
export type PreparedChange<Result = void> = () => Result;

/** `held` has the locks and temporary files that last until the change has been committed or given up. */
export type Preparation = { app: App; held: AsyncDisposableStack };

export async function applyChange<Result>(
  app: App,
  prepare: (preparation: Preparation) => Promise<PreparedChange<Result>>,
): Promise<Result> {
  await using held = new AsyncDisposableStack();
  return app.db.transaction(await prepare({ app, held }));
}

/** Called from the transaction. The task runs only if that commits, and before the change's locks are released. */
export function onceCommitted({ app, held }: Preparation, task: () => Promise<void>): void {
  app.db.afterCommit(() => held.defer(task));
}
