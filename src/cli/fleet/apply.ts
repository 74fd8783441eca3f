import { count } from "../../common/words.ts";
import type { showFleet } from "../../operations/fleet/all.ts";
import type { OutputOf } from "../../operations/operation.ts";
import type { showRepository } from "../../operations/repositories.ts";
import { ApiClient } from "../api-client.ts";
import { compareFleet, FleetFile } from "./plan.ts";
import { readYamlFile } from "./yaml-file.ts";

type Options = { url: string; token: string; plan?: boolean };

export async function applyFleetFile(path: string, { url, token, plan }: Options): Promise<void> {
  const declared = await readYamlFile(path, FleetFile);
  const api = new ApiClient(url, token);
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
    console.log(change ? text : `drift: ${text}`);
  }
  const changes = count(differences.filter(({ change }) => change).length, "change");
  console.log(plan ? `${changes} would be made.` : `${changes} made.`);
}

/** It may be written in another case, or have been renamed. */
async function currentName(api: ApiClient, fullName: string): Promise<string> {
  const [owner, repo] = fullName.split("/");
  const { repository } = await api.get<OutputOf<typeof showRepository>>("/api/repos/show", { owner, repo });
  return `${repository.owner}/${repository.name}`;
}
