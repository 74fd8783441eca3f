// The signed addresses through which bytes move. They speak as much of Azure's blob protocol as clients use.

import type { AnyElysia } from "elysia";
import { refuse } from "../../common/refusal.ts";
import { MIB } from "../../common/sizes.ts";
import { DAY } from "../../common/time.ts";
import { Download } from "../../operations/files.ts";
import { type Artifact, fileNameOf, findArtifact, openArtifact } from "../../results/artifacts/artifacts.ts";
import { type CacheEntry, openCache, requireCache } from "../../results/caches.ts";
import { addPart, limitOf, putInOrder, requireUpload, type Upload } from "../../results/uploads.ts";
import type { App } from "../../store/app.ts";
import { requireWithin } from "../../store/blobs.ts";
import type { Content } from "../../store/content.ts";
import { readBody } from "../http/bodies.ts";
import { door, type HttpContext, UNPARSED } from "../http/context.ts";
import { rangeResponse } from "../http/ranges.ts";
import { describeFailure, downloadResponse } from "../http/responses.ts";
import { requireSignedUrl, runningJob, signedUrl, TOOLKIT } from "./credentials.ts";

const LARGEST_BLOCK_LIST = 8 * MIB;
const LONGEST_BLOCK_ID = 128;

export function uploadUrl(app: App, { id }: Upload): string {
  return signedUrl(app, `${TOOLKIT}/uploads/${id}`, DAY);
}

export function cacheUrl(app: App, { id }: CacheEntry): string {
  return signedUrl(app, `${TOOLKIT}/caches/${id}`);
}

export function artifactUrl(app: App, { id, repositoryId }: Pick<Artifact, "id" | "repositoryId">): string {
  return signedUrl(app, `${TOOLKIT}/artifacts/${repositoryId}/${id}`);
}

export function signedBlobs(): AnyElysia {
  return door()
    .onError(({ error, request }) => azureFailure(error, request))
    .onBeforeHandle(({ app, url }) => requireSignedUrl(app, url))
    .put(
      `${TOOLKIT}/uploads/:id`,
      async (context) => {
        const upload = requireUpload(context.app.db, Number(context.params.id));
        runningJob(context.app, upload.jobId);
        await receive(context, upload);
        return withRequestId(new Response(null, { status: 201 }));
      },
      UNPARSED,
    )
    .get(`${TOOLKIT}/caches/:id`, ({ app, request, params }) => {
      const entry = requireCache(app.db, Number(params.id));
      const stored = { tag: `cache-${entry.id}`, createdAt: entry.createdAt };
      return blobResponse(request, stored, openCache(app, entry), new Download("application/octet-stream", ""));
    })
    .get(`${TOOLKIT}/artifacts/:repository/:id`, ({ app, request, params }) => {
      const artifact = findArtifact(app.db, Number(params.repository), Number(params.id));
      const download = new Download(artifact.mediaType, "", fileNameOf(artifact));
      const stored = { tag: artifact.sha256, createdAt: artifact.createdAt };
      return blobResponse(request, stored, openArtifact(app, artifact), download);
    });
}

type Stored = { tag: string; createdAt: number };

function blobResponse(request: Request, { tag, createdAt }: Stored, blob: Content, download: Download): Response {
  const { headers } = downloadResponse(download);
  headers.set("etag", `"${tag}"`);
  headers.set("last-modified", new Date(createdAt).toUTCString());
  headers.set("x-ms-blob-type", "BlockBlob");
  // Azure's clients send only x-ms-range, and take whatever comes back for the range that they asked for.
  const range = request.headers.get("x-ms-range") ?? request.headers.get("range");
  return withRequestId(rangeResponse(request, blob, headers, range));
}

async function receive({ app, request, url }: HttpContext, upload: Upload): Promise<void> {
  const step = url.searchParams.get("comp");
  const block = url.searchParams.get("blockid");
  if (step === "blocklist") return putInOrder(app, upload, await readBlockList(request));

  requireWithin(limitOf(app, upload.kind), Number(request.headers.get("content-length")));
  if (step === "block" && block && block.length <= LONGEST_BLOCK_ID) {
    return addPart(app, upload, block, request.body ?? []);
  }
  if (step !== null) refuse("invalid", "Send the whole, or comp=block with a blockid and then comp=blocklist.");
  await addPart(app, upload, "", request.body ?? []);
  return putInOrder(app, upload, [""]);
}

/** Block ids are base64, so there is nothing in them to unescape. */
async function readBlockList(request: Request): Promise<string[]> {
  const xml = (await readBody(request, LARGEST_BLOCK_LIST)).toString();
  if (!xml.includes("<BlockList")) refuse("invalid", "The body is not a BlockList.");
  return [...xml.matchAll(/<(?:Latest|Uncommitted|Committed)>([^<]*)</g)].map(([, id = ""]) => id);
}

function azureFailure(error: unknown, request: Request): Response {
  const { status, code, message } = describeFailure(error, request);
  const xml = `<Error><Code>${code}</Code><Message>${Bun.escapeHTML(message)}</Message></Error>`;
  return withRequestId(
    new Response(xml, { status, headers: { "content-type": "application/xml", "x-ms-error-code": code } }),
  );
}

/** BuildKit reads it without looking whether it is there. */
function withRequestId(response: Response): Response {
  response.headers.set("x-ms-request-id", crypto.randomUUID());
  return response;
}
