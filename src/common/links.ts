// Addresses on the site.

type InRepository = { fullName: string };
type ReleaseAddress = { id: number; tag: string; publishedAt: number | null };

export function issuePath({ fullName }: InRepository, issue: { kind: "issue" | "pull"; number: number }): string {
  return `/${fullName}/${issue.kind === "pull" ? "pull" : "issues"}/${issue.number}`;
}

export function milestonePath({ fullName }: InRepository, { number }: { number: number }): string {
  return `/${fullName}/milestone/${number}`;
}

/** Drafts may share a tag, so one is found by its id. */
export function releasePath({ fullName }: InRepository, { id, tag, publishedAt }: ReleaseAddress): string {
  return `/${fullName}/releases/${publishedAt === null ? `edit/${id}` : `tag/${encodeURIComponent(tag)}`}`;
}

export function assetPath(
  { fullName }: InRepository,
  { tag, publishedAt }: ReleaseAddress,
  { id, name }: { id: number; name: string },
): string {
  const published = `download/${encodeURIComponent(tag)}/${encodeURIComponent(name)}`;
  return `/${fullName}/releases/${publishedAt === null ? `assets/${id}` : published}`;
}

export function encodePath(path: string): string {
  return path.split("/").map(encodeURIComponent).join("/");
}

export function avatarPath(name: string): string {
  return `/assets/avatars/${encodeURIComponent(name.toLowerCase())}.png`;
}

export function botPath(name: string): string {
  return `/${encodeURIComponent(name)}`;
}

export function installationPath(owner: string, app: string): string {
  return `/settings/installations/${owner}/${app}`;
}
