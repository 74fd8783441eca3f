// Which workflows, event and jobs somebody asks for, with `exec` or `ci try`.
import { basename, parse } from "node:path";
import { findKey } from "../../common/json.ts";
import { refuse } from "../../common/refusal.ts";
import { oneOf, quote, suggest } from "../../common/words.ts";
import { OUR_WORKFLOW_FOLDERS } from "../../workflow/references.ts";
import type { Workflow } from "../../workflow/schema/workflow.ts";
import type { Version } from "../records/versions.ts";
import { describeErrors, type WorkflowFile } from "./files.ts";

/** `jobs` is absent when all of them are wanted. */
export type Choice = { path: string; version: Version; workflow: Workflow; event: string; jobs?: string[] };

type File = Omit<WorkflowFile, "origin">;
type Candidate = File & Pick<Choice, "workflow">;

type Selection = { workflow?: string; event?: string; jobs?: string[] };

/** With no workflow named, every one that the event would start and that has the jobs asked for. */
export function chooseAmong(files: File[], selection: Selection): Choice[] {
  if (files.length === 0) refuse("not_found", `There are no workflow files in ${OUR_WORKFLOW_FOLDERS.join(" or ")}.`);
  const candidates = (selection.workflow ? filesNamed(files, selection.workflow) : files).map((file) => ({
    ...file,
    workflow: file.version.definition ?? refuse("conflict", describeErrors(file)),
  }));
  const wantedJobs = selection.jobs ?? [];
  const having = candidates.filter(({ workflow }) => wantedJobs.every((job) => findKey(workflow.jobs, job)));
  if (having.length === 0) {
    const keys = [...new Set(candidates.flatMap(({ workflow }) => Object.keys(workflow.jobs)))];
    const missing = wantedJobs.find((job) => !keys.includes(job)) ?? wantedJobs.join(" and ");
    refuse("invalid", `No workflow here has the job ${quote(missing)}. ${suggest(missing, keys)}`);
  }

  const events = [...new Set(having.flatMap(({ workflow }) => Object.keys(workflow.on.events)))];
  const event = selection.event ?? defaultEvent(having);
  const chosen = having.filter(({ workflow }) => workflow.on.events[event]);
  if (chosen.length === 0) {
    refuse("invalid", `Nothing here runs on ${quote(event)}. Pass --event with ${oneOf(events)}.`);
  }
  return chosen.map((candidate) => ({
    ...candidate,
    event,
    jobs: selection.jobs && withNeeds(candidate.workflow, selection.jobs),
  }));
}

/** A push, unless there is one workflow and it does not run on that. */
function defaultEvent([first, ...others]: Candidate[]): string {
  const events = others.length === 0 ? Object.keys(first?.workflow.on.events ?? {}) : [];
  return events.includes("push") ? "push" : (events[0] ?? "push");
}

/** By its path, by its file's name, with or without the ending, or by its `name`. */
function filesNamed(files: File[], named: string): File[] {
  const matching = files.filter(({ path, version, excess }) => {
    return excess || [path, basename(path), parse(path).name, version.definition?.name].includes(named);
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
