// Which workflows, event and jobs the command line asks for.
import { statSync } from "node:fs";
import { basename, parse, relative, resolve } from "node:path";
import { findKey } from "../../common/json.ts";
import { refuse } from "../../common/refusal.ts";
import { oneOf, quote, suggest } from "../../common/words.ts";
import { describeErrors } from "../../engine/dispatch/files.ts";
import { type Version, versionOf } from "../../engine/records/versions.ts";
import { WORKFLOW_FOLDERS } from "../../workflow/references.ts";
import type { Workflow } from "../../workflow/schema/workflow.ts";
import { readWorkflowFile, repositoryWorkflows } from "../workflow-files.ts";
import type { ExecOptions } from "./options.ts";

/** `jobs` is absent when all of them are wanted. */
export type Choice = { path: string; version: Version; workflow: Workflow; event: string; jobs?: string[] };

type File = Pick<Choice, "path" | "version">;
type Candidate = File & Pick<Choice, "workflow">;

/** With no workflow named, every one that the event would start and that has the jobs asked for. */
export async function chooseWorkflows(
  root: string,
  named: string | undefined,
  options: ExecOptions,
): Promise<Choice[]> {
  const candidates = await readCandidates(root, named);
  const wantedJobs = options.job ?? [];
  const having = candidates.filter(({ workflow }) => wantedJobs.every((job) => findKey(workflow.jobs, job)));
  if (having.length === 0) {
    const keys = [...new Set(candidates.flatMap(({ workflow }) => Object.keys(workflow.jobs)))];
    const missing = wantedJobs.find((job) => !keys.includes(job)) ?? wantedJobs.join(" and ");
    refuse("invalid", `No workflow here has the job ${quote(missing)}. ${suggest(missing, keys)}`);
  }

  const events = [...new Set(having.flatMap(({ workflow }) => Object.keys(workflow.on.events)))];
  const event = options.event ?? defaultEvent(having);
  const chosen = having.filter(({ workflow }) => workflow.on.events[event]);
  if (chosen.length === 0) {
    refuse("invalid", `Nothing here runs on ${quote(event)}. Pass --event with ${oneOf(events)}.`);
  }
  return chosen.map((candidate) => ({
    ...candidate,
    event,
    jobs: options.job && withNeeds(candidate.workflow, options.job),
  }));
}

/** A push, unless there is one workflow and it does not run on that. */
function defaultEvent([first, ...others]: Candidate[]): string {
  const events = others.length === 0 ? Object.keys(first?.workflow.on.events ?? {}) : [];
  return events.includes("push") ? "push" : (events[0] ?? "push");
}

async function readCandidates(root: string, named: string | undefined): Promise<Candidate[]> {
  const isPath = named !== undefined && statSync(named, { throwIfNoEntry: false })?.isFile();
  const paths = isPath ? [resolve(named)] : repositoryWorkflows(root);
  if (paths.length === 0) refuse("not_found", `There are no workflow files in ${WORKFLOW_FOLDERS.join(" or ")}.`);

  const files = await Promise.all(
    paths.map(async (path) => ({ path: relative(root, path), version: versionOf(await readWorkflowFile(path)) })),
  );
  const matching = named && !isPath ? filesNamed(files, named) : files;
  return matching.map((file) => ({
    ...file,
    workflow: file.version.definition ?? refuse("conflict", describeErrors(file)),
  }));
}

/** By its file's name, with or without the ending, or by its `name`. */
function filesNamed(files: File[], named: string): File[] {
  const matching = files.filter(({ path, version }) => {
    return [basename(path), parse(path).name, version.definition?.name].includes(named);
  });
  if (matching.length > 0) return matching;
  const known = files.map(({ path }) => basename(path));
  return refuse("invalid", `There is no workflow ${quote(named)}. ${suggest(named, known)}`);
}

function withNeeds({ jobs }: Workflow, wanted: string[]): string[] {
  const keys = new Set(wanted.map((name) => findKey(jobs, name) ?? name));
  for (const key of keys) for (const need of jobs[key]?.needs ?? []) keys.add(need);
  return [...keys];
}
