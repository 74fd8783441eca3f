// GitHub answers a request for logs or an archive with a redirect, which its clients follow without their token.
import { randomUUID } from "node:crypto";
import { refuse } from "../../common/refusal.ts";
import { MINUTE } from "../../common/time.ts";
import type { Download } from "../../operations/files.ts";
import type { HttpContext } from "../http/context.ts";
import { downloadResponse } from "../http/responses.ts";

export const DOWNLOADS = "/api/downloads";

const LIFETIME = 5 * MINUTE;

/** `open` calls an operation as whoever asked, so access that has been taken away meanwhile is noticed. */
export function redirectToDownload({ app }: HttpContext, open: () => Promise<Download>): Response {
  const key = randomUUID();
  app.offeredDownloads.set(key, { open, until: app.now() + LIFETIME });
  return Response.redirect(`${app.url}${DOWNLOADS}/${key}`, 302);
}

export async function serveDownload({ app, params: { key = "" } }: HttpContext): Promise<Response> {
  const offered = app.offeredDownloads.find(key);
  if (!offered || offered.until <= app.now()) refuse("not_found", "This address has expired. Ask for another.");
  return downloadResponse((await offered.open()) as Download);
}
