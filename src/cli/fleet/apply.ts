import { count } from "../../common/words.ts";
import type { showFleet } from "../../operations/fleet/all.ts";
import type { OutputOf } from "../../operations/operation.ts";
import type { showRepository } from "../../operations/repositories/repositories.ts";
import type { ApiClient } from "../api-client.ts";
import type { Action } from "../client/commands.ts";
import { compareFleet, FleetFile } from "./plan.ts";
import { readYamlFile } from "./yaml-file.ts";

export const applyFleetFile: Action<ApiClient> = async (api, { plan, json }, path) => {
  const declared = await readYamlFile(path, FleetFile);
  const { pools } = await api.get<OutputOf<typeof showFleet>>("/api/instance/fleet");

  // Before any change: a misspelt repository would leave a new pool with none, and so open to all.
  const served = pools.flatMap(({ repositories }) => repositories);
  for (const pool of Object.values(declared.pools)) {
    const names = pool.repositories.map((name) => (served.includes(name) ? name : currentName(api, name)));
    pool.repositories = await Promise.all(names);
  }

  const differences = compareFleet(declared, pools);
  for (const { text, change } of differences) {
    if (change && !plan) await api.post("/api/instance/fleet", change);
    if (!json) console.log(change ? text : `drift: ${text}`);
  }
  const changes = count(differences.filter(({ change }) => change).length, "change");
  return { data: { differences }, text: plan ? `${changes} would be made.` : `${changes} made.` };
};

/** It may be written in another case, or have been renamed. */
async function currentName(api: ApiClient, fullName: string): Promise<string> {
  const [owner, repo] = fullName.split("/");
  const { repository } = await api.get<OutputOf<typeof showRepository>>("/api/repos/show", { owner, repo });
  return `${repository.owner}/${repository.name}`;
}
