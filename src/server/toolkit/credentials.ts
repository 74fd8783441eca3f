// How the toolkit's clients are let in: a token that lasts as long as their job, and addresses that are signed.

import { refuse } from "../../common/refusal.ts";
import { DAY, HOUR } from "../../common/time.ts";
import { type Job, jobById } from "../../engine/records/jobs.ts";
import { isFinished } from "../../protocol/states.ts";
import type { CacheAccess } from "../../results/caches.ts";
import type { App } from "../../store/app.ts";
import { isSameSecret } from "../../store/cipher.ts";
import { credentialOf } from "../http/credentials.ts";

export const TOOLKIT = "/api/toolkit";

const READ = 1;
const WRITE = 2;

/** Clients read the claims, so it has to be a JWT. The server believes only `job`, and works out the rest afresh. */
export async function runtimeToken(app: App, job: Job, { reads, writes }: CacheAccess): Promise<string> {
  const refs = new Set(reads.map(({ ref }) => ref));
  const access = [...refs].map((ref) => ({ Scope: ref, Permission: ref === writes?.ref ? READ | WRITE : READ }));
  const { SignJWT } = await import("jose/jwt/sign");
  // Docker's cache client insists on `ac` and the two times.
  return new SignJWT({ job: job.id, scp: `Actions.Results:${job.runId}:${job.id}`, ac: JSON.stringify(access) })
    .setProtectedHeader({ alg: "HS256", typ: "JWT" })
    .setNotBefore(new Date(app.now() - HOUR))
    .setExpirationTime(new Date(app.now() + 30 * DAY))
    .sign(tokenKey(app));
}

export async function runtimeJob(app: App, request: Request): Promise<Job> {
  const { jwtVerify } = await import("jose/jwt/verify");
  // It lasts as long as its job, so a clock that is set meanwhile must not end it.
  const options = { algorithms: ["HS256"], clockTolerance: Number.MAX_SAFE_INTEGER };
  const { payload } = await jwtVerify<{ job: number }>(credentialOf(request) ?? "", tokenKey(app), options).catch(
    () => {
      return refuse("unauthenticated", "The request needs a job's ACTIONS_RUNTIME_TOKEN.");
    },
  );
  return runningJob(app, payload.job);
}

function tokenKey(app: App): Uint8Array {
  return Buffer.from(app.key.digest("runtime token", ""));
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

export function requireSignedUrl(app: App, url: URL): void {
  const until = url.searchParams.get("until");
  if (!isSameSecret(url.searchParams.get("sig") ?? "", app.key.digest("address", `${until} ${url.pathname}`))) {
    refuse("forbidden", "The address's signature is not valid.");
  }
  if (Number(until) <= app.now()) refuse("forbidden", "The address has expired. Ask for another.");
}
