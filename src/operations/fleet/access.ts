// A maintainer manages their own pools. Any other pool, and any runner outside them, does not exist for them.
import { refuse } from "../../common/refusal.ts";
import { quote } from "../../common/words.ts";
import { type Load, measureLoads } from "../../fleet/load.ts";
import { noSuchPool, type Pool, poolsManagedBy } from "../../fleet/pools.ts";
import { type Runner, runnerNamed } from "../../fleet/runners.ts";
import type { UserContext } from "../operation.ts";

export function managedPool({ app, user }: UserContext, name: string): Pool {
  return (
    poolsManagedBy(app.db, user).find((pool) => pool.name.toLowerCase() === name.toLowerCase()) ?? noSuchPool(name)
  );
}

export function manages({ app, user }: UserContext, { pool }: Runner): boolean {
  return user.isAdmin === 1 || poolsManagedBy(app.db, user).some(({ name }) => name === pool);
}

export function managedRunner(context: UserContext, name: string): Runner {
  const runner = runnerNamed(context.app.db, name);
  return runner && manages(context, runner) ? runner : refuse("not_found", `No runner is named ${quote(name)}.`);
}

export function requireAdministrator({ user }: UserContext, doing: string): void {
  if (!user.isAdmin) refuse("forbidden", `Only an administrator can ${doing}.`);
}

export function visibleFleet({ app, user }: UserContext): { pools: Pool[]; loads: Load[] } {
  const pools = poolsManagedBy(app.db, user);
  if (user.isAdmin) return { pools, loads: measureLoads(app) };
  if (pools.length === 0) refuse("forbidden", "Only administrators and the maintainers of a pool can see the fleet.");
  return { pools, loads: measureLoads(app).filter(({ queue }) => pools.some(({ name }) => name === queue?.pool)) };
}
