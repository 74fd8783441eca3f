// The artifact service of upload-artifact and download-artifact up to v3. The run always comes from the token.

import * as v from "valibot";
import { Positive } from "../../common/fields.ts";
import { refuse } from "../../common/refusal.ts";
import { DAY } from "../../common/time.ts";
import { validate } from "../../common/validate.ts";
import type { Job } from "../../engine/records/jobs.ts";
import { spoilEntry } from "../../engine/reuse/entries.ts";
import { traceRead } from "../../engine/reuse/traces.ts";
import { Download } from "../../operations/files.ts";
import * as artifacts from "../../results/artifacts/artifacts.ts";
import * as loose from "../../results/artifacts/loose-files.ts";
import { attemptOfJob } from "../../results/attempts.ts";
import { requireUnvisited } from "../../results/shell-visits.ts";
import { addPart, beginUpload, endUpload, findUpload, joinByOffset, type UploadKey } from "../../results/uploads.ts";
import type { App } from "../../store/app.ts";
import { openBlob } from "../../store/blobs.ts";
import { readJson } from "../http/bodies.ts";
import type { HttpContext } from "../http/context.ts";
import { downloadResponse } from "../http/responses.ts";
import { TOOLKIT } from "./credentials.ts";
import { contentRangeOf, type RuntimeRoute, runtimeRoute } from "./runtime-route.ts";

const ARTIFACTS = "/_apis/pipelines/workflows/:run/artifacts";
const FILES = "/loose-files";
const CONTENT = "/loose-files/content";
const LONGEST_PATH = 4096;

const Create = v.object({ Name: v.string(), RetentionDays: v.nullish(Positive) });

export const LOOSE_FILE_ROUTES: RuntimeRoute[] = [
  runtimeRoute("POST", ARTIFACTS, async ({ app, request }, job) => {
    const { Name: name, RetentionDays: days } = validate(Create, await readJson(request));
    spoilEntry(app.db, job, "it used an artifact action older than v4, whose artifacts several jobs may add to");
    loose.requireOpenToFiles(app.db, { ...attemptOfJob(job), artifact: name });
    const expiresAt = days ? app.now() + days * DAY : undefined;
    beginUpload(app.db, { jobId: job.id, kind: "artifact", name }, { expiresAt });
    return Response.json(containerOf(app, name), { status: 201 });
  }),

  runtimeRoute("PUT", FILES, async (context, job) => {
    const { place, path } = itemOf(context, job);
    artifacts.checkArtifactPath(path, LONGEST_PATH);
    const file = await completedFile(context, {
      jobId: job.id,
      kind: "loose file",
      name: `${place.artifact}/${path}`,
    });
    requireUnvisited(context.app.db, job.id, "upload artifacts");
    if (file) {
      const isGzipped = context.request.headers.get("content-encoding") === "gzip";
      await loose.addLooseFile(context.app, place, path, isGzipped ? gunzip(file) : file);
    }
    return Response.json({}, { status: 201 });
  }),

  runtimeRoute("PATCH", ARTIFACTS, async ({ app, url }, job) => {
    const name = url.searchParams.get("artifactName") ?? "";
    const upload = findUpload(app.db, { jobId: job.id, kind: "artifact", name });
    const { size } = await loose.packLooseFiles(app, job, name, upload?.details.expiresAt);
    if (upload) endUpload(app.db, upload);
    return Response.json({ ...containerOf(app, name), size });
  }),

  runtimeRoute("GET", ARTIFACTS, ({ app }, job) => {
    traceRead(app, job, "artifacts");
    const value = artifacts
      .artifactsSeenBy(app.db, attemptOfJob(job))
      .filter((each) => !artifacts.isExpired(app, each) && loose.hasLooseFiles(app.db, loose.placeOfFiles(each)))
      .map(({ name, size }) => ({ ...containerOf(app, name), size }));
    return Response.json({ count: value.length, value });
  }),

  runtimeRoute("GET", FILES, (context, job) => {
    const { app } = context;
    const { place } = readableItemOf(context, job);
    const value = loose.listLooseFiles(app.db, place).map(({ path, size }) => {
      const itemPath = `${place.artifact}/${path}`;
      const contentLocation = `${app.url}${TOOLKIT}${CONTENT}?${new URLSearchParams({ itemPath })}`;
      return { path: itemPath, itemType: "file", fileLength: size, contentLocation };
    });
    return Response.json({ count: value.length, value });
  }),

  runtimeRoute("GET", CONTENT, (context, job) => {
    const { place, path } = readableItemOf(context, job);
    const { sha256 } = loose.findLooseFile(context.app.db, place, path);
    return downloadResponse(new Download("application/octet-stream", openBlob(context.app, sha256)));
  }),
];

function containerOf(app: App, name: string): object {
  return { name, type: "actions_storage", fileContainerResourceUrl: app.url + TOOLKIT + FILES };
}

type Item = { place: loose.LooseArtifactKey; path: string };

/** `itemPath` is the artifact's name, and then the file's path within it. A client on Windows sends backslashes. */
function itemOf({ url }: HttpContext, job: Job): Item {
  const [artifact = "", ...rest] = (url.searchParams.get("itemPath") ?? "").split(/[/\\]/);
  artifacts.checkArtifactPath(artifact);
  return { place: { ...attemptOfJob(job), artifact }, path: rest.join("/") };
}

function readableItemOf(context: HttpContext, job: Job): Item {
  const { place, path } = itemOf(context, job);
  const { app } = context;
  traceRead(app, job, "artifact", place.artifact);
  const artifact = artifacts.requireUnexpired(app, artifacts.requireArtifactNamed(app.db, place, place.artifact));
  return { place: loose.placeOfFiles(artifact), path };
}

/** A large file comes in ranges, one after another. Returns its bytes once the last has come. */
async function completedFile({ app, request }: HttpContext, key: UploadKey): Promise<ReadableStream | undefined> {
  const { start, end, total } = contentRangeOf(request);
  const body = request.body ?? new Blob([]).stream();
  const isLast = end + 1 >= total;
  if (start === 0 && isLast) return body;

  const upload = start === 0 ? beginUpload(app.db, key) : findUpload(app.db, key);
  if (!upload) refuse("invalid", "A file's first range has to come first.");
  await addPart(app, upload, String(start), body);
  if (!isLast) return undefined;
  const { sha256 } = await joinByOffset(app, upload, total);
  endUpload(app.db, upload);
  return openBlob(app, sha256).stream();
}

async function* gunzip(bytes: ReadableStream): AsyncGenerator<Uint8Array> {
  try {
    yield* bytes.pipeThrough(new DecompressionStream("gzip"));
  } catch {
    refuse("invalid", "The file was said to be gzipped, and is not, or was cut short.");
  }
}
