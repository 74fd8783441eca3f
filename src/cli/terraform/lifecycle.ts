// What is the same for every resource in reading, creating, changing, deleting and importing it.
import { messageOf, Refusal, refuse } from "../../common/refusal.ts";
import type { ApiClient } from "../api-client.ts";
import { parseId } from "./ids.ts";
import { isEquivalent, isUnknown, namesOtherRepository, shapedAs, withDerived } from "./plan.ts";
import type { Resource, Values } from "./resource.ts";

/** The resource exists, and is not yet as it was planned. */
export class PartlyApplied extends Error {
  constructor(
    cause: unknown,
    readonly state: Values,
  ) {
    super(messageOf(cause));
  }
}

/** What held it, such as its repository, may have gone too. */
function unlessGone<Result>(work: Promise<Result>): Promise<Result | undefined> {
  return work.catch((error) =>
    error instanceof Refusal && error.code === "not_found" ? undefined : Promise.reject(error),
  );
}

/** Null if it no longer exists. A value that differs only in its spelling is no drift. */
export async function refresh(api: ApiClient, resource: Resource, state: Values): Promise<Values | null> {
  const found = await unlessGone(resource.read(api, state));
  if (!found) return null;
  const drifted = Object.entries(resource.attributes).flatMap(([name, attribute]) => {
    const value = found[name];
    return value === undefined || isEquivalent(attribute, value, state[name]) ? [] : [[name, value]];
  });
  return withDerived(resource, { ...state, ...Object.fromEntries(drifted) });
}

export async function importResource(api: ApiClient, resource: Resource, id: string): Promise<Values> {
  const state = await refresh(api, resource, shapedAs(resource, parseId(resource, id)));
  return state ?? refuse("not_found", `There is nothing with the id ${id}, or the token may not see it.`);
}

export type Change = { prior: Values | null; planned: Values | null; config: Values | null };

export async function apply(
  api: ApiClient,
  resource: Resource,
  { prior, planned, config }: Change,
): Promise<Values | null> {
  if (!planned) {
    if (prior) resource.requireDestructible?.(prior);
    if (prior) await unlessGone(resource.delete(api, prior));
    return null;
  }
  const values = Object.entries(resource.attributes).map(([name, { isWriteOnly }]) => {
    const value = isWriteOnly ? config?.[name] : planned[name];
    return [name, isUnknown(value) ? null : value];
  });
  const wanted: Values = Object.fromEntries(values);
  const stateNow = (): Values => withDerived(resource, shapedAs(resource, wanted));
  // What a plan has promised may not change.
  const learn = (learnt: Values = {}): void => {
    for (const name of Object.keys(learnt)) if (isUnknown(planned[name])) wanted[name] = learnt[name];
  };

  if (prior && namesOtherRepository(resource, prior, wanted)) {
    if (!(await isSameRepository(api, prior, wanted))) {
      const moved = await apply(api, resource, { prior: null, planned, config });
      await unlessGone(resource.delete(api, prior));
      return moved;
    }
    learn(prior);
  }
  if (!prior) {
    await requireAbsent(api, resource, stateNow());
    learn(await resource.create?.(api, wanted));
  }
  try {
    learn(await resource.update?.(api, wanted, prior ?? undefined));
  } catch (error) {
    throw !prior && resource.create ? new PartlyApplied(error, stateNow()) : error;
  }
  return stateNow();
}

/** Most routes would overwrite it, and a later destroy would then delete what Terraform never made. */
async function requireAbsent(api: ApiClient, resource: Resource, state: Values): Promise<void> {
  const existing = state.id ? await refresh(api, resource, state) : null;
  if (existing?.id !== state.id) return;
  refuse("conflict", `${state.id} exists already. To manage it from here, import it with that id.`);
}

/** A repository answers to its former names too. */
async function isSameRepository(api: ApiClient, ...states: [Values, Values]): Promise<boolean> {
  type Shown = { repository: { id: number } };
  const [before, after] = await Promise.all(
    states.map(({ repository }) => unlessGone(api.repository(String(repository)).get<Shown>("/api/repos/show"))),
  );
  return before !== undefined && before.repository.id === after?.repository.id;
}
