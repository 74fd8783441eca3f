// The workflow's `permissions`, in GitHub's words, as the scopes of a job's token.
import { type Scope, type Scopes, scopesOpenedBy } from "../../accounts/scopes.ts";
import { refuse } from "../../common/refusal.ts";
import type { App } from "../../store/app.ts";
import { PERMISSION_NAMES, type Permissions } from "../../workflow/schema/jobs.ts";
import { Graph } from "../advance/graph.ts";
import type { Job } from "../records/jobs.ts";
import { runById } from "../records/runs.ts";
import { isTried } from "../records/tried.ts";
import { loadFacts } from "../settle/load-facts.ts";

export type Granted = Record<string, "read" | "write">;

const DEFAULT_PERMISSIONS: Permissions = { contents: "read" };

const SCOPES_OF: Record<string, Scope[]> = {
  actions: ["actions", "actions_logs"],
  checks: ["checks"],
  contents: ["contents"],
  deployments: ["deployments"],
  "id-token": [],
  issues: ["issues"],
  "pull-requests": ["pull_requests"],
  "security-events": ["security_events"],
  statuses: ["checks"],
};

/** As on GitHub, an identity token always has to be asked for. */
const WRITABLE_DEFAULT: Permissions = Object.fromEntries(
  Object.keys(SCOPES_OF).map((name) => [name, name === "id-token" ? "none" : "write"]),
);

/** A job's block replaces its workflow's. None gets more than its caller or uploader, nor an untrusted or tried one write. */
export function grantedPermissions(graph: Graph, job: Job): Granted {
  const call = graph.callOf(job);
  const ceiling = graph.upload(job)?.permissions ?? (call && grantedPermissions(graph, call));
  const written = graph.definition(job).permissions ?? graph.workflow(job.source).permissions;
  const usual = graph.facts.run.writesByDefault ? WRITABLE_DEFAULT : DEFAULT_PERMISSIONS;
  const asked = written ? spellOut(written) : (ceiling ?? spellOut(usual));

  const mayWrite = graph.facts.run.isTrusted && !isTried(graph.facts.run);
  const granted: Granted = {};
  for (const [name, level] of Object.entries(asked)) {
    if (ceiling && !ceiling[name]) continue;
    granted[name] = mayWrite && ceiling?.[name] !== "read" ? level : "read";
  }
  return granted;
}

function spellOut(permissions: Permissions): Granted {
  const entries =
    typeof permissions === "string"
      ? PERMISSION_NAMES.map((name) => [name, permissions === "write-all" ? "write" : "read"])
      : Object.entries(permissions).filter(([, level]) => level !== "none");
  return Object.fromEntries(entries);
}

export function scopesFor(granted: Granted): Scopes {
  return scopesOpenedBy(granted, SCOPES_OF);
}

export type Explanation = { granted: Granted; noEquivalent: Granted; reason: string };

/**
 * A permission that has no scope here is shown rather than dropped, so that what fails for want of it is no mystery.
 */
export function explainPermissions(app: App, job: Job): Explanation {
  const run = runById(app.db, job.runId) ?? refuse("not_found", "The run no longer exists.");
  const graph = new Graph(loadFacts(app, run));
  const explanation: Explanation = { granted: {}, noEquivalent: {}, reason: reasonFor(graph, job) };
  for (const [name, level] of Object.entries(grantedPermissions(graph, job))) {
    explanation[SCOPES_OF[name] ? "granted" : "noEquivalent"][name] = level;
  }
  return explanation;
}

function reasonFor(graph: Graph, job: Job): string {
  const origin = whereGranted(graph, job);
  if (isTried(graph.facts.run)) return `${origin} The run is a try, so it only reads.`;
  return graph.facts.run.isTrusted ? origin : `${origin} The run is untrusted, so it only reads.`;
}

function whereGranted(graph: Graph, job: Job): string {
  const superior = graph.upload(job) ? "uploading" : graph.callOf(job) && "calling";
  const writer = graph.definition(job).permissions ? "job" : graph.workflow(job.source).permissions && "workflow";
  if (writer && superior) return `Set by the ${writer}'s "permissions", within what the ${superior} job has.`;
  if (writer) return `Set by the ${writer}'s "permissions".`;
  if (superior) return `Passed down by the ${superior} job.`;
  if (graph.facts.run.writesByDefault)
    return `No "permissions" are written, and the settings choose a token that writes.`;
  return `No "permissions" are written, so the default applies.`;
}
