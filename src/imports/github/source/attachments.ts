// Fetching what was attached to a comment. Anybody can write a link, so none is followed off the source's own hosts.
import { basename } from "node:path";
import type { Source } from "../../source.ts";
import { siteOf } from "./address.ts";
import { unlessDenied } from "./api.ts";

const MOST_REDIRECTS = 5;
const LONGEST_NAME = 100;

/** Where GitHub's clouds keep the bytes. */
const GITHUB_STORAGE = /^https:\/\/([\w-]+\.githubusercontent\.com|github-production-[\w-]+\.s3\.amazonaws\.com)$/;

const ENDINGS = new Map([
  ["image/png", ".png"],
  ["image/jpeg", ".jpg"],
  ["image/gif", ".gif"],
  ["image/webp", ".webp"],
  ["image/avif", ".avif"],
  ["image/svg+xml", ".svg"],
]);

function isHostOf(site: URL, url: URL): boolean {
  const isOwn = url.protocol === site.protocol && `.${url.host}`.endsWith(`.${site.host}`);
  return isOwn || (/^(github|[\w-]+\.ghe)\.com$/.test(site.host) && GITHUB_STORAGE.test(url.origin));
}

/**
 * Undefined if the source will not give it. A public repository's are asked for without the token: otherwise a comment
 * that links to another repository's private image would have it published.
 */
export async function fetchAttachment(
  { api }: Source,
  link: string,
  isPrivate: boolean,
): Promise<{ name: string; response: Response } | undefined> {
  const site = new URL(siteOf(api.host.api));
  let url = new URL(link);
  for (let redirects = 0; redirects <= MOST_REDIRECTS && isHostOf(site, url); redirects++) {
    const isAnonymous = !isPrivate || redirects > 0 || url.origin !== site.origin;
    const response = await api.send(url.href, { accept: "*/*", isAnonymous, redirect: "manual" }).catch(unlessDenied);
    if (!response) return undefined;
    const location = response.ok ? null : response.headers.get("location");
    const [type = ""] = (response.headers.get("content-type") ?? "").split(";");
    // A page in its place asks for a sign-in.
    if (response.ok && type !== "text/html") return { name: nameOf(link, response, type), response };
    await response.body?.cancel();
    if (!location) return undefined;
    url = new URL(location, url);
  }
  return undefined;
}

/** An image is shown here only if its name says that it is one. */
function nameOf(link: string, { headers }: Response, type: string): string {
  const given = /filename="?([^";]+)/.exec(headers.get("content-disposition") ?? "")?.[1];
  const name =
    basename(given ?? new URL(link).pathname)
      .replace(/[^\w.-]|^\./g, "_")
      .slice(-LONGEST_NAME) || "file";
  const ending = ENDINGS.get(type) ?? "";
  return name.toLowerCase().endsWith(ending) ? name : name + ending;
}
