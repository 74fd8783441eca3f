import { refuse } from "../../../common/refusal.ts";
import type { PoolSummary } from "../../../operations/fleet/shapes.ts";
import type { ApiClient } from "../../api-client.ts";
import { converge, flag, key, named, type Resource, resource } from "../resource.ts";

const FLEET = "/api/instance/fleet";
const POOL_NAME = key("The pool's name.");

async function readPool(api: ApiClient, name: string): Promise<PoolSummary | undefined> {
  return named((await api.get<{ pools: PoolSummary[] }>(FLEET)).pools, name);
}

async function change(api: ApiClient, operation: string, fields: object): Promise<undefined> {
  await api.post(FLEET, { operation, ...fields });
  return undefined;
}

export const POOL: Resource = resource({
  description: "A pool of runners, and the repositories that it serves.",
  scopes: "`fleet:write`, as an administrator",
  ids: ["{name}"],
  attributes: {
    name: POOL_NAME,
    repositories: {
      type: "set",
      ignoresCase: true,
      description: "Those that it serves, as `owner/name`. Left out, it serves all.",
    },
    maintainers: { type: "set", ignoresCase: true, default: [], description: "The users who may manage it." },
    require_signatures: flag("Whether its runners take only signed jobs."),
  },
  validate({ repositories }) {
    if (!Array.isArray(repositories) || repositories.length > 0) return;
    refuse(
      "invalid",
      "repositories cannot be empty. Leave it out to serve all, or pause the pool's queues to serve none.",
    );
  },
  async read(api, { name }) {
    const pool = await readPool(api, name);
    if (!pool) return undefined;
    const { serves_all: servesAll, repositories, maintainers, requires_signatures } = pool;
    return { repositories: servesAll ? null : repositories, maintainers, require_signatures: requires_signatures };
  },
  create: (api, { name }) => change(api, "create-pool", { pool: name }),
  async update(api, { name: pool, repositories, maintainers, require_signatures: required }) {
    const present = (await readPool(api, pool)) ?? refuse("not_found", `The pool ${pool} has been deleted.`);
    if (!repositories && !present.serves_all) await change(api, "serve-all", { pool });
    await converge(repositories ? present.repositories : [], repositories ?? [], (repository, isAdded) => {
      return change(api, isAdded ? "add-repository" : "remove-repository", { pool, repository });
    });
    await converge(present.maintainers, maintainers, (user, isAdded) => {
      return change(api, isAdded ? "add-maintainer" : "remove-maintainer", { pool, user });
    });
    return required === present.requires_signatures ? undefined : change(api, "require-signatures", { pool, required });
  },
  delete: (api, { name }) => change(api, "delete-pool", { pool: name }),
});

export const QUEUE: Resource = resource({
  description: "A queue of a pool, which runners join.",
  scopes: "`fleet:write`",
  ids: ["{pool}:{name}"],
  attributes: {
    pool: POOL_NAME,
    name: key("The queue's name. A runner that names none joins `default`."),
    paused: { type: "string", description: "Pauses it, with this as the reason that waiting jobs give." },
  },
  read: async (api, { pool, name }) => named((await readPool(api, pool))?.queues ?? [], name),
  create: (api, { pool, name }) => change(api, "create-queue", { pool, queue: name }),
  async update(api, { pool, name: queue, paused: reason }, prior) {
    if (reason !== null) return change(api, "pause-queue", { pool, queue, reason });
    return prior && change(api, "resume-queue", { pool, queue });
  },
  delete: (api, { pool, name }) => change(api, "delete-queue", { pool, queue: name }),
});

export const REGISTRATION_TOKEN: Resource = resource({
  description:
    "A token with which runners join a pool. Destroying it revokes it, and one that was revoked is made again.",
  scopes: "`fleet:write`",
  ids: ["{pool}:{token_id}"],
  attributes: {
    pool: POOL_NAME,
    name: { type: "string", default: "registration", replaces: true, description: "What it is listed as." },
    token_id: { type: "number", computed: "once", description: "Its number on the pool's page." },
    token: {
      type: "string",
      computed: "once",
      isSensitive: true,
      description: "The token. The state holds it, and an imported one has none.",
    },
  },
  async read(api, { pool, token_id }) {
    return (await readPool(api, pool))?.tokens.find(({ id, revoked_at }) => id === token_id && !revoked_at);
  },
  create: (api, { pool, name }) => api.post(FLEET, { operation: "create-token", pool, name }),
  delete: (api, { pool, token_id }) => change(api, "revoke-token", { pool, token_id }),
});
