// How the toolkit's clients are let in: a token that lasts as long as their job, and addresses that are signed.

import { refuse } from "../../common/refusal.ts";
import { DAY, HOUR, SECOND } from "../../common/time.ts";
import { type Job, jobById } from "../../engine/records/jobs.ts";
import { isFinished } from "../../protocol/states.ts";
import type { CacheAccess } from "../../results/caches.ts";
import type { App } from "../../store/app.ts";
import { isSameSecret } from "../../store/cipher.ts";
import { credentialOf } from "../http/credentials.ts";
import type { Exchange } from "../http/route.ts";

export const TOOLKIT = "/api/toolkit";

const READ = 1;
const WRITE = 2;

/** Clients read the claims, so it has to be a JWT. The server believes only `job`, and works out the rest afresh. */
export function runtimeToken(app: App, job: Job, { reads, writes }: CacheAccess): string {
  const refs = new Set(reads.map(({ ref }) => ref));
  const seconds = (time: number): number => Math.floor(time / SECOND);
  const claims = {
    job: job.id,
    scp: `Actions.Results:${job.runId}:${job.id}`,
    // Docker's cache client insists on these three.
    ac: JSON.stringify([...refs].map((ref) => ({ Scope: ref, Permission: ref === writes?.ref ? READ | WRITE : READ }))),
    nbf: seconds(app.now() - HOUR),
    exp: seconds(app.now() + 30 * DAY),
  };
  const parts = [{ alg: "HS256", typ: "JWT" }, claims];
  const signed = parts.map((part) => Buffer.from(JSON.stringify(part)).toString("base64url")).join(".");
  return `${signed}.${app.key.digest("runtime token", signed)}`;
}

export function runtimeJob({ app, request }: Exchange): Job {
  const [header, claims = "", signature = ""] = credentialOf(request)?.split(".") ?? [];
  if (!isSigned(app, "runtime token", `${header}.${claims}`, signature)) {
    refuse("unauthenticated", "The request needs a job's ACTIONS_RUNTIME_TOKEN.");
  }
  return runningJob(app, JSON.parse(Buffer.from(claims, "base64url").toString()).job);
}

export function runningJob(app: App, id: number): Job {
  const job = jobById(app.db, id);
  return job && !isFinished(job.state) ? job : refuse("unauthenticated", "The job that this was issued to has ended.");
}

/** An address that is its own credential, because clients send none with it. They hide a field named `sig` in logs. */
export function signedUrl(app: App, path: string, lifetime: number = HOUR): string {
  const until = String(app.now() + lifetime);
  return `${app.url}${path}?${new URLSearchParams({ until, sig: app.key.digest("address", `${until} ${path}`) })}`;
}

export function requireSignedUrl({ app, url }: Exchange): void {
  const until = url.searchParams.get("until");
  if (!isSigned(app, "address", `${until} ${url.pathname}`, url.searchParams.get("sig") ?? "")) {
    refuse("forbidden", "The address's signature is not valid.");
  }
  if (Number(until) <= app.now()) refuse("forbidden", "The address has expired. Ask for another.");
}

function isSigned(app: App, purpose: string, text: string, signature: string): boolean {
  return isSameSecret(signature, app.key.digest(purpose, text));
}
