// Identity tokens, by which a job proves to a cloud what it is. The claims are GitHub's, and all come from the run.

import type { JsonObject } from "../../common/json.ts";
import { refuse } from "../../common/refusal.ts";
import { MINUTE, SECOND } from "../../common/time.ts";
import type { Assignment } from "../../protocol/messages.ts";
import { signingKey } from "../../secrets/signing-keys.ts";
import type { App } from "../../store/app.ts";
import { isSameSecret } from "../../store/cipher.ts";
import { environmentOf } from "../advance/environments.ts";
import type { Facts } from "../advance/facts.ts";
import { Graph } from "../advance/graph.ts";
import { grantedPermissions } from "../claims/permissions.ts";
import { type Job, jobById } from "../records/jobs.ts";
import { type Run, runById, type Source } from "../records/runs.ts";
import { repositoryOfSource } from "../records/source-repositories.ts";
import { isTried } from "../records/tried.ts";
import { loadFacts } from "../settle/load-facts.ts";

export const IDENTITY_PATH = "/api/identity-token";

const LIFETIME = 15 * MINUTE;
// For a verifier whose clock is behind.
const CLOCK_SKEW = MINUTE;

/** The claims that are the `github` context's entries of the same names. */
const FROM_CONTEXT = [
  "actor",
  "actor_id",
  "base_ref",
  "event_name",
  "head_ref",
  "ref",
  "ref_protected",
  "ref_type",
  "repository",
  "repository_id",
  "repository_owner",
  "repository_owner_id",
  "repository_visibility",
  "run_attempt",
  "run_id",
  "run_number",
  "sha",
  "workflow",
  "workflow_sha",
];

const REGISTERED = ["sub", "aud", "iss", "exp", "iat", "nbf", "jti"];
const FROM_JOB = [
  "check_run_id",
  "environment",
  "job_workflow_ref",
  "job_workflow_sha",
  "runner_environment",
  "workflow_ref",
];

export const IDENTITY_CLAIMS: string[] = [...REGISTERED, ...FROM_JOB, ...FROM_CONTEXT];

/** This token enters the job's environment, so it is good for nothing else. The client appends `&audience=`. */
export function identityAccess(app: App, { id }: Pick<Job, "id">): NonNullable<Assignment["identity"]> {
  return {
    url: `${app.url}${IDENTITY_PATH}?api-version=2.0`,
    token: `rvi_${id}_${app.key.digest("identity", `${id}`)}`,
  };
}

export function jobForIdentityAccess(app: App, token: string): Job {
  const id = Number(token.split("_")[1]);
  const isGenuine = isSameSecret(token, identityAccess(app, { id }).token);
  return (isGenuine && jobById(app.db, id)) || refuse("unauthenticated", "The token is not valid.");
}

export async function issueIdentity(app: App, job: Job, audience?: string): Promise<string> {
  const facts = loadFacts(app, runById(app.db, job.runId) as Run);
  const obstacle = whyNoIdentity(facts, job);
  if (obstacle) refuse("forbidden", obstacle);

  const { SignJWT } = await import("jose");
  const { id, privateKey } = signingKey(app, "identity");
  const seconds = (offset: number): number => Math.floor((app.now() + offset) / SECOND);
  return new SignJWT(claimsOf(app, facts, job))
    .setProtectedHeader({ alg: "RS256", typ: "JWT", kid: id })
    .setIssuer(app.url)
    .setAudience(audience || `${app.url}/${facts.github.repository_owner}`)
    .setJti(crypto.randomUUID())
    .setIssuedAt(seconds(0))
    .setNotBefore(seconds(-CLOCK_SKEW))
    .setExpirationTime(seconds(LIFETIME))
    .sign(privateKey);
}

function whyNoIdentity(facts: Facts, { id }: Job): string | undefined {
  const job = facts.jobs.withId(id);
  if (facts.tampering) return facts.tampering;
  if (job?.state !== "running" && job?.state !== "cancelling") return "The job has ended.";
  if (!facts.run.isTrusted) return "An untrusted run, such as a fork's, never gets an identity token.";
  if (isTried(facts.run)) return "A tried run never gets an identity token. Push the change to a branch.";
  const steerer = facts.input.triggeredBy?.steeredBy;
  if (steerer) return `${steerer} set this run's "env" from elsewhere, so it has no identity. Pass "inputs" instead.`;
  const isGranted = grantedPermissions(new Graph(facts), job)["id-token"] === "write";
  return isGranted ? undefined : 'The job may not ask for an identity token. Add "id-token: write" to its permissions.';
}

function claimsOf(app: App, facts: Facts, job: Job): JsonObject {
  const { github, run, input } = facts;
  const source = input.sources[job.source];
  const environment = (environmentOf(facts, job) ?? job.plan?.steps?.environment)?.name;
  return {
    ...Object.fromEntries(FROM_CONTEXT.map((name) => [name, String(github[name])])),
    sub: `repo:${github.repository}:${subjectOf(run, environment)}`,
    environment,
    check_run_id: String(job.id),
    workflow_ref: workflowRef(app, input.sources[0]),
    job_workflow_ref: workflowRef(app, source),
    job_workflow_sha: source?.sha,
    runner_environment: "self-hosted",
  };
}

/** By its repository's address now, so that a re-run cannot speak in the name of an earlier owner. */
function workflowRef({ db }: App, source: Source | undefined): string | undefined {
  return source && `${repositoryOfSource(db, source)?.fullName ?? source.repository}/${source.path}@${source.ref}`;
}

function subjectOf({ ref, event }: Run, environment: string | undefined): string {
  if (environment) return `environment:${environment.replaceAll(":", "%3A")}`;
  return ref.startsWith("refs/pull/") || event === "pull_request_target" ? "pull_request" : `ref:${ref}`;
}
