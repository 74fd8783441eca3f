// The workflow's `permissions`, in GitHub's words, as the scopes of a job's token.
import { reaches, type Scope, type Scopes } from "../accounts/scopes.ts";
import { PERMISSION_NAMES, type Permissions } from "../workflow/schema/jobs.ts";
import type { Graph } from "./advance/graph.ts";
import type { Job } from "./jobs.ts";

export type Granted = Record<string, "read" | "write">;

const DEFAULT_PERMISSIONS: Permissions = { contents: "read" };

const SCOPES_OF: Record<string, Scope[]> = {
  actions: ["actions", "actions_logs"],
  checks: ["checks"],
  contents: ["contents"],
  issues: ["issues"],
  "pull-requests": ["pull_requests"],
  statuses: ["checks"],
};

/** A job's block replaces its workflow's. A called job never gets more than its caller, nor an untrusted one write. */
export function grantedPermissions(graph: Graph, job: Job): Granted {
  const call = graph.callOf(job);
  const ceiling = call && grantedPermissions(graph, call);
  const written = graph.definition(job).permissions ?? graph.workflow(job.source).permissions;
  const asked = written ? spellOut(written) : (ceiling ?? spellOut(DEFAULT_PERMISSIONS));

  const granted: Granted = {};
  for (const [name, level] of Object.entries(asked)) {
    if (ceiling && !ceiling[name]) continue;
    granted[name] = graph.facts.run.isTrusted && ceiling?.[name] !== "read" ? level : "read";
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
  const scopes: Scopes = {};
  for (const [name, level] of Object.entries(granted)) {
    for (const scope of SCOPES_OF[name] ?? []) if (!reaches(scopes[scope], level)) scopes[scope] = level;
  }
  return scopes;
}
