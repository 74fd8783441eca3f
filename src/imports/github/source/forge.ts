import type { Forge } from "../../source.ts";
import { parseAddress } from "./address.ts";
import { openOrganisation } from "./organisation.ts";
import { GitHubSource, Repository } from "./repository.ts";

export function gitHub(): Forge {
  return {
    name: "GitHub",
    token: (process.env.GITHUB_TOKEN || process.env.GH_TOKEN)?.trim(),
    parseAddress,
    readRepository: (api) => api.get("", Repository),
    open: (api, repository, note) => new GitHubSource(api, repository, note),
    openOrganisation,
  };
}
