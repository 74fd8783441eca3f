// What a secret or a variable belongs to.
import type { Repository } from "../forge/repositories.ts";

/** Narrowest first, which is the order in which they answer. Variables have no pool level. */
export const HOLDER_LEVELS = ["environment", "repository", "owner", "pool", "instance"] as const;

export type Holder = { level: (typeof HOLDER_LEVELS)[number]; holderId: number };

export const INSTANCE: Holder = { level: "instance", holderId: 0 };

export function holder(level: Holder["level"], holderId: number): Holder {
  return { level, holderId };
}

/** Every holder whose values reach a job of the repository, narrowest first. */
export function holdersFor(repository: Repository, ids: { environment?: number; pool?: number } = {}): Holder[] {
  const all = { ...ids, repository: repository.id, owner: repository.ownerId, instance: INSTANCE.holderId };
  return HOLDER_LEVELS.flatMap((level) => (all[level] === undefined ? [] : holder(level, all[level])));
}

/** The row that answers for each name, with those that it overrides. `rows` is narrowest first. */
export function narrowest<Row extends { name: string }>(rows: Row[]): (Row & { overrides: Row[] })[] {
  const byName = [...Map.groupBy(rows, ({ name }) => name).values()] as [Row, ...Row[]][];
  return byName.map(([row, ...overrides]) => ({ ...row, overrides })).sort((a, b) => (a.name < b.name ? -1 : 1));
}
