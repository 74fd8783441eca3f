// From an upload of SARIF to scans that can be recorded. Nothing is written.
import { Refusal } from "../../common/refusal.ts";
import { findPull } from "../../forge/pulls/pulls.ts";
import { knownSha } from "../../forge/refs.ts";
import { gitDirectory, type Repository } from "../../forge/repositories.ts";
import { changedPaths, mergeBase } from "../../git/commits.ts";
import { BRANCHES } from "../../git/refs.ts";
import type { Masker } from "../../protocol/masking.ts";
import type { App } from "../../store/app.ts";
import { readOffThread } from "../reports/off-thread.ts";
import type { ReportOrigin } from "../reports/origin.ts";
import type { Upload } from "./record.ts";
import type { SarifItem, SarifOptions } from "./sarif/read.ts";
import type { Scan } from "./scans.ts";

export type SentSarif = Omit<SarifOptions, "directory" | "sha" | "fixablePaths"> & {
  bytes: Uint8Array;
  /** For a run that names no category. */
  usualCategory: string;
  /** A job's. */
  masker?: Masker;
};

export async function readUpload(
  app: App,
  repository: Repository,
  origin: ReportOrigin,
  sent: SentSarif,
): Promise<Upload> {
  const { bytes, usualCategory, masker, ...choices } = sent;
  const directory = gitDirectory(app, repository);
  const options = {
    ...choices,
    directory,
    sha: origin.testedSha,
    fixablePaths: await fixablePaths(app, repository, origin),
  };
  const scans: Scan[] = [];
  const take = (read: SarifItem): void => {
    const item = masker ? masked(read, masker) : read;
    if ("scan" in item)
      scans.push({ ...item.scan, category: item.scan.category || usualCategory, rules: [], results: [] });
    else if ("rule" in item) scans.at(-1)?.rules.push(item.rule);
    else scans.at(-1)?.results.push(item.result);
  };
  await readOffThread({ reader: "sarif", repositoryId: repository.id, options, bytes }, take).catch((error) => {
    throw masker && error instanceof Refusal ? new Refusal(error.code, masker.mask(error.message)) : error;
  });
  return { id: origin.jobId ? await idOfContent(origin.jobId, sent) : crypto.randomUUID(), origin, scans };
}

/** By which a resend is known. */
async function idOfContent(jobId: number, { bytes, category }: SentSarif): Promise<string> {
  const digest = Buffer.from(await crypto.subtle.digest("SHA-256", bytes as Uint8Array<ArrayBuffer>));
  return Bun.randomUUIDv5(JSON.stringify([jobId, category, digest.toString("hex")]), "oid");
}

/** A fix is offered only on a pull request, and only for a file that it changes. */
async function fixablePaths(
  app: App,
  repository: Repository,
  { pullNumber, branch, testedSha }: ReportOrigin,
): Promise<string[]> {
  if (!pullNumber && (!branch || branch === repository.defaultBranch)) return [];
  const directory = gitDirectory(app, repository);
  const base = pullNumber
    ? findPull(app.db, repository, pullNumber).baseSha
    : knownSha(app.db, repository, BRANCHES + repository.defaultBranch);
  const forkPoint = base && (await mergeBase(directory, base, testedSha));
  return (forkPoint && (await changedPaths(directory, forkPoint, testedSha))) || [];
}

/** A scanner for secrets quotes what it finds. A fix that holds one is dropped, since asterisks would be committed. */
function masked(item: SarifItem, masker: Masker): SarifItem {
  const mask = <Value>(value: Value): Value => {
    if (typeof value === "string") return masker.mask(value) as Value;
    if (typeof value !== "object" || value === null) return value;
    if (Array.isArray(value)) return value.map(mask) as Value;
    return Object.fromEntries(Object.entries(value).map(([name, inner]) => [name, mask(inner)])) as Value;
  };
  if (!("result" in item)) return mask(item);
  const { message, flows, fix, path, isInTree } = item.result;
  const safeFix = Bun.deepEquals(fix, mask(fix)) ? fix : undefined;
  const texts = { message: mask(message), flows: mask(flows), path: isInTree ? path : mask(path) };
  return { result: { ...item.result, ...texts, fix: safeFix } };
}
