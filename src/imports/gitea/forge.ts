// Gitea, and Forgejo, which began as a copy of it and has kept its API.
import type { Address } from "../github/source/address.ts";
import { tokenVariableOf } from "../github/source/api.ts";
import type { Forge } from "../source.ts";
import { openOrganisation } from "./organisation.ts";
import { GiteaSource, readableRepository } from "./repository.ts";

// Either can be served under a path.
const SHAPES = {
  repository: /^(https?:\/\/[^/@]+(?:\/[\w.-]+)*)\/(\w[\w.-]*\/(?!\.+$)[\w.-]+?)(?:\.git)?\/?$/i,
  organisation: /^(https?:\/\/[^/@]+(?:\/[\w.-]+)*)\/(\w[\w.-]*)\/?$/i,
};

function parseAddress(text: string, shape: keyof typeof SHAPES): Address | undefined {
  const [, site, fullName] = SHAPES[shape].exec(text) ?? [];
  return fullName ? { api: `${site}/api/v1`, fullName } : undefined;
}

export function gitea(name: "Gitea" | "Forgejo"): Forge {
  return {
    name,
    token: process.env[tokenVariableOf(name)]?.trim() || undefined,
    parseAddress,
    readRepository: (api) => api.get("", readableRepository(api)),
    open: (api, repository) => new GiteaSource(api, repository),
    openOrganisation,
  };
}
