// The `go` command asks an import path, with `?go-get=1`, where its repository is.

import type { HttpContext } from "../../http/context.ts";
import { downloadResponse } from "../../http/responses.ts";

const IMPORT_PATH = /^\/([\w-]+\/[\w.-]+?)(\.git)?(?:\/|$)/;

/** The answer is made from the address alone, so it is the same for a repository that is private or missing. */
export function goImportPage({
  app,
  request,
  url,
}: Pick<HttpContext, "app" | "request" | "url">): Response | undefined {
  if (request.method !== "GET" || url.searchParams.get("go-get") !== "1") return undefined;
  const [, fullName, ending = ""] = IMPORT_PATH.exec(url.pathname) ?? [];
  if (!fullName) return undefined;
  // An import path cannot have a port.
  const root = `${new URL(app.url).hostname}/${fullName}${ending}`;
  const content = Bun.escapeHTML(`${root} git ${app.url}/${fullName}.git`);
  const body = `<!doctype html><html><head><meta name="go-import" content="${content}"></head></html>\n`;
  return downloadResponse({ type: "text/html; charset=utf-8", body });
}
