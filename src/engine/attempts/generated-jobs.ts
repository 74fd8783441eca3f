// Generated jobs: a job adding jobs to its own run. They can do nothing that their uploader could not.

import { resolvePlugins } from "../../actions/plugins/resolve.ts";
import { isObject, type Json } from "../../common/json.ts";
import { refuse } from "../../common/refusal.ts";
import { byteSize, KIB } from "../../common/sizes.ts";
import { quote } from "../../common/words.ts";
import { runnerById } from "../../fleet/runners.ts";
import { requireRepository } from "../../forge/repositories.ts";
import type { JobsUploadReply } from "../../protocol/messages.ts";
import { requireUnvisited } from "../../results/shell-visits.ts";
import type { App } from "../../store/app.ts";
import { parseUpload, type Rule } from "../../workflow/parse.ts";
import { type Fault, formatProblem, type Problem } from "../../workflow/problem.ts";
import { Graph } from "../advance/graph.ts";
import type { Transition } from "../advance/transitions.ts";
import { namedSecrets } from "../claims/job-secrets.ts";
import { requireLease } from "../claims/leases.ts";
import { grantedPermissions } from "../claims/permissions.ts";
import { currentJobs, type Job, pathOf } from "../records/jobs.ts";
import { inputOf, type Source, type UploadOrigin } from "../records/runs.ts";
import { repositoryOfSource } from "../records/source-repositories.ts";
import { digestOf, storeVersion } from "../records/versions.ts";
import { spoilEntry } from "../reuse/entries.ts";
import { settle } from "../settle/settle.ts";

const LARGEST_UPLOAD_BYTES = 200 * KIB;
const DEEPEST_UPLOAD = 3;
const MOST_UPLOADS = 20;
const MOST_JOBS_IN_AN_UPLOAD = 50;
const MOST_JOBS_IN_A_RUN = 500;

export async function uploadJobs(app: App, job: Job, id: string, text: string): Promise<JobsUploadReply> {
  if (Buffer.byteLength(text) > LARGEST_UPLOAD_BYTES) {
    refuse("too_large", `The upload is over the limit of ${byteSize(LARGEST_UPLOAD_BYTES)}.`);
  }
  spoilEntry(app.db, job, "it added jobs to its run");
  const plugins = await pluginsOfUpload(app, job, text);
  const reply: JobsUploadReply = { jobs: [], warnings: "" };
  settle(app, job.runId, (facts): Transition[] => {
    const graph = new Graph(facts);
    // It may have lost its lease while its plugins were being read.
    requireLease(facts.jobs.withId(job.id) ?? { ...job, state: "failed" });
    requireUnvisited(app.db, job.id, "add jobs to its run");
    const { sources } = facts.input;
    const version = digestOf(text);
    const repeated = sources.findIndex((source) => isRepeat(source, job, id, version));
    if (repeated >= 0) {
      reply.jobs = Object.keys(graph.workflow(repeated).jobs);
      return [];
    }

    const upload = originOf(app, graph, job, id);
    const inheritance: Rule = (root) => checkInheritance(root, upload);
    const { definition, errors, warnings } = parseUpload(text, upload.existing, [inheritance]);
    if (!definition) refuse("invalid", formatProblems(errors));
    reply.jobs = Object.keys(definition.jobs);
    checkBudget(graph, upload, reply.jobs.length);
    const ranked = reply.jobs.filter((key) => definition.jobs[key]?.reviewos?.priority !== undefined);
    const ignored = ranked.map((key) => `${quote(key)} has its uploader's priority, whatever it asks for.`);
    reply.warnings = [formatProblems(warnings), ...ignored].filter(Boolean).join("\n");

    storeVersion(app.db, { digest: version, text });
    const added = { ...(sources[job.source] as Source), version, calls: {}, plugins, upload };
    return [{ type: "change sources", sources: [...sources, added] }];
  });
  return reply;
}

/** One that the uploader's own file names stays at the commit which the run began with. */
async function pluginsOfUpload(app: App, job: Job, text: string): Promise<Source["plugins"]> {
  const source = inputOf(app.db, { id: job.runId }).sources[job.source];
  const repository = source && repositoryOfSource(app.db, source);
  if (!source || !repository || !text.includes("plugins")) return undefined;
  const existing = currentJobs(app.db, job.runId).flatMap(({ caller, key }) => (caller === job.caller ? [key] : []));
  const jobs = parseUpload(text, [...new Set(existing)]).definition?.jobs ?? {};
  const running = requireRepository(app.db, job.repositoryId);
  const found = await resolvePlugins(app, running, { repository, sha: source.sha }, jobs);
  return { ...found, ...source.plugins };
}

/** A message that was sent twice, or a retried job uploading what its earlier attempt already has. */
function isRepeat({ upload, version }: Source, job: Job, id: string, digest: string): boolean {
  if (!upload || upload.isWithdrawn || version !== digest || pathOf(upload.by) !== pathOf(job)) return false;
  return upload.id === id || upload.by.id !== job.id;
}

function originOf(app: App, graph: Graph, job: Job, id: string): UploadOrigin {
  const { caller, key, leg, source, name, plan, runnerId } = job;
  return {
    id,
    by: { id: job.id, caller, key, leg, source, name },
    depth: (graph.upload(job)?.depth ?? 0) + 1,
    existing: [...new Set(graph.jobs.members(caller).map((member) => member.key))],
    priority: plan?.steps?.priority ?? 0,
    pool: runnerById(app.db, runnerId ?? 0)?.pool?.toLowerCase(),
    secrets: namedSecrets(graph, job),
    permissions: grantedPermissions(graph, job),
  };
}

function* checkInheritance(root: Json, { secrets: held }: UploadOrigin): Generator<Fault> {
  for (const [key, job] of Object.entries(isObject(root) && isObject(root.jobs) ? root.jobs : {})) {
    const refusal = (place: string[], message: string, fix: string): Fault => {
      return { rule: "upload", path: ["jobs", key, ...place], atKey: true, message, fix };
    };
    const { uses, reviewos } = isObject(job) ? job : {};
    const { secrets = [], trigger } = isObject(reviewos) ? reviewos : {};
    if (uses) yield refusal(["uses"], "an uploaded job cannot call a workflow", "Upload that workflow's jobs instead.");
    if (!held) continue;

    const fix = `Name it under the uploader's own "secrets" too.`;
    for (const name of [secrets].flat().map(String)) {
      if (held.includes(name.toUpperCase())) continue;
      yield refusal(["reviewos", "secrets"], `the uploader does not have the secret ${quote(name)}`, fix);
    }
    if (trigger) {
      const message = "a triggered run has every secret, and the uploader has only some";
      yield refusal(["reviewos", "trigger"], message, "Put the trigger in the workflow file.");
    }
  }
}

function checkBudget({ facts }: Graph, { depth }: UploadOrigin, added: number): void {
  const uploads = facts.input.sources.filter(({ upload }) => upload && !upload.isWithdrawn).length;
  if (depth > DEEPEST_UPLOAD) refuse("too_large", `Uploads may be ${DEEPEST_UPLOAD} deep at most. Is there a loop?`);
  if (uploads >= MOST_UPLOADS) refuse("too_large", `A run may have ${MOST_UPLOADS} uploads at most.`);
  if (added > MOST_JOBS_IN_AN_UPLOAD) refuse("too_large", `An upload may have ${MOST_JOBS_IN_AN_UPLOAD} jobs at most.`);
  if (facts.jobs.size + added > MOST_JOBS_IN_A_RUN) {
    refuse("too_large", `Uploads may bring a run to ${MOST_JOBS_IN_A_RUN} jobs at most.`);
  }
}

function formatProblems(problems: Problem[]): string {
  return problems.map((problem) => formatProblem("upload", problem)).join("\n\n");
}
