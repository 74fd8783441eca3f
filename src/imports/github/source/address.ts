// Where a repository or an organisation is, from what somebody typed.

/** `api` is the root of the host's API. `fullName` is owner/name, or an organisation's name alone. */
export type Address = { api: string; fullName: string };

const REPOSITORY = /^(?:(https?:\/\/[^/@]+)\/)?([\w-]+\/(?!\.+$)[\w.-]+?)(?:\.git)?\/?$/i;
const ORGANISATION = /^(?:(https?:\/\/[^/@]+)\/(?:orgs\/)?)?([\w-]+)\/?$/i;

export function parseAddress(source: string, shape: "repository" | "organisation" = "repository"): Address | undefined {
  const url = source
    .replace(/^(?:ssh:\/\/)?[\w-]+@([^:/]+)[:/]/, "https://$1/")
    .replace(/^(github|[\w-]+\.ghe)\.com\//, "https://$&");
  const [, origin = "https://github.com", fullName] =
    (shape === "repository" ? REPOSITORY : ORGANISATION).exec(url) ?? [];
  // GitHub's own clouds have their API on another host, and an Enterprise Server under a path.
  const [, cloud] = /\/\/(?:www\.)?(github\.com|[\w-]+\.ghe\.com)$/i.exec(origin) ?? [];
  return fullName ? { api: cloud ? `https://api.${cloud.toLowerCase()}` : `${origin}/api/v3`, fullName } : undefined;
}

/** Where the pages of the host with this API are. */
export function siteOf(api: string): string {
  return /\/api\/v\d$/.test(api) ? api.replace(/\/api\/v\d$/, "") : api.replace("//api.", "//");
}
