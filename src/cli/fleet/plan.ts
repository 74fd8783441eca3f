// What it takes to bring a fleet to what a file declares. A partial file must never drain one, so nothing is removed.
import * as v from "valibot";
import { findKey } from "../../common/json.ts";
import type { PoolSummary } from "../../operations/fleet/shapes.ts";

function keyed<Entries extends v.ObjectEntries>(entries: Entries): v.StrictObjectSchema<Entries, string> {
  return v.strictObject(entries, `expected a mapping whose keys are among: ${Object.keys(entries).join(", ")}`);
}

function named<Value extends v.GenericSchema>(
  value: Value,
): v.GenericSchema<unknown, Record<string, v.InferOutput<Value>>> {
  const isMapping = v.check((input: unknown) => !Array.isArray(input), "must be a mapping from names");
  return v.pipe(v.unknown(), isMapping, v.record(v.string(), value));
}

const Reason = v.pipe(v.string(), v.trim(), v.nonEmpty());
const DeclaredQueue = keyed({ paused: v.optional(v.union([Reason, v.literal(false)], "must be a reason, or false")) });

const DeclaredPool = keyed({
  repositories: v.nullish(v.array(v.pipe(v.string(), v.regex(/^[^/]+\/[^/]+$/, "must be owner/name"))), []),
  queues: v.nullish(named(v.nullish(DeclaredQueue, {})), {}),
});
type DeclaredPool = v.InferOutput<typeof DeclaredPool>;

export const FleetFile = keyed({ pools: named(v.nullish(DeclaredPool, {})) });
export type FleetFile = v.InferOutput<typeof FleetFile>;

/** With a `change`, something to do. Without one, drift, for a person to decide about. */
export type Difference = { text: string; change?: Record<string, string> };

export function compareFleet({ pools: declared }: FleetFile, actual: PoolSummary[]): Difference[] {
  const undeclared = actual.filter(({ name }) => !findKey(declared, name));
  return [
    ...Object.entries(declared).flatMap(([name, pool]) => comparePool(name, pool, findNamed(actual, name))),
    ...undeclared.map(({ name }) => ({ text: `pool ${name} is not in the file` })),
  ];
}

/** Repositories come before queues, so that a new pool has its boundary before it can have a runner. */
function comparePool(pool: string, declared: DeclaredPool, actual?: PoolSummary): Difference[] {
  const wanted = new Set(declared.repositories);
  const served = new Set(actual?.repositories);
  const undeclaredQueues = actual?.queues.filter(({ name }) => !findKey(declared.queues, name)) ?? [];
  return [
    ...(actual ? [] : [{ text: `create pool ${pool}`, change: { operation: "create-pool", pool } }]),
    ...[...wanted.difference(served)].map((repository) => ({
      text: `serve ${repository} from ${pool}`,
      change: { operation: "add-repository", pool, repository },
    })),
    ...[...served.difference(wanted)].map((name) => ({ text: `${pool} serves ${name}, which is not in the file` })),
    ...Object.entries(declared.queues).flatMap(([queue, { paused }]) => {
      return compareQueue({ pool, queue }, paused, findNamed(actual?.queues ?? [], queue));
    }),
    ...undeclaredQueues.map(({ name }) => ({ text: `queue ${pool}/${name} is not in the file` })),
  ];
}

function compareQueue(
  place: { pool: string; queue: string },
  paused: string | false | undefined,
  actual?: { paused: string | null },
): Difference[] {
  const name = `queue ${place.pool}/${place.queue}`;
  const differences: Difference[] = [];
  if (!actual) differences.push({ text: `create ${name}`, change: { operation: "create-queue", ...place } });
  if (paused && paused !== actual?.paused) {
    differences.push({ text: `pause ${name}`, change: { operation: "pause-queue", ...place, reason: paused } });
  } else if (actual?.paused && paused === false) {
    differences.push({ text: `resume ${name}`, change: { operation: "resume-queue", ...place } });
  } else if (actual?.paused && paused === undefined) {
    differences.push({ text: `${name} is paused, which is not in the file: ${actual.paused}` });
  }
  return differences;
}

function findNamed<Item extends { name: string }>(items: Item[], name: string): Item | undefined {
  return items.find((item) => item.name.toLowerCase() === name.toLowerCase());
}
