// Reads of many things in one call, for GraphQL. They are checked as operations are, and have no routes.
import * as v from "valibot";
import type { RepositoryAbility } from "../accounts/abilities.ts";
import type { Refusal } from "../common/refusal.ts";
import { type Callable, openQuery, type RepositoryContext, type RepositoryName, repositoryQuery } from "./operation.ts";
import type { CallerContext } from "./steps.ts";

/** By key. One that names nothing is left out, and one that alone may not be read has its refusal. */
type Answers<Key, Value> = Map<Key, Value | Refusal>;

export type BatchQuery<Key, Value> = Callable<Answers<Key, Value>, { keys: Key[] } & RepositoryName>;
export type OpenBatchQuery<Key, Value> = Callable<Answers<Key, Value>, { keys: Key[] }>;

function keysInput<Key>(): v.GenericSchema<{ keys: Key[] }> {
  return v.object({ keys: v.custom<Key[]>(Array.isArray) });
}

/** The keys come from anywhere, so `read` has to keep to the repository. */
export function batchQuery<Key, Value>(
  ability: RepositoryAbility,
  read: (context: RepositoryContext, keys: Key[]) => Answers<Key, Value> | Promise<Answers<Key, Value>>,
): BatchQuery<Key, Value> {
  return repositoryQuery({ ability, input: keysInput<Key>(), read: (context, { keys }) => read(context, keys) });
}

/** The one key of a `wholeQuery`. */
export const WHOLE = "whole";

/** For what a repository has one of, such as its list of labels. As a batch, it is read once for a request. */
export function wholeQuery<Value>(
  ability: RepositoryAbility,
  read: (context: RepositoryContext) => Value | Promise<Value>,
): BatchQuery<typeof WHOLE, Value> {
  return batchQuery(ability, async (context) => new Map([[WHOLE, await read(context)]]));
}

export function openBatchQuery<Key, Value>(
  read: (context: CallerContext, keys: Key[]) => Answers<Key, Value>,
): OpenBatchQuery<Key, Value> {
  return openQuery({ input: keysInput<Key>(), read: (context, { keys }) => read(context, keys) });
}

export function keyedBy<Key, Value>(values: Iterable<Value>, keyOf: (value: Value) => Key): Map<Key, Value> {
  return new Map(Array.from(values, (value) => [keyOf(value), value]));
}
