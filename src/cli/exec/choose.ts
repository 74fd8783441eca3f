// Which workflows, event and jobs the command line asks for.
import { statSync } from "node:fs";
import { basename, relative, resolve } from "node:path";
import { findKey } from "../../common/json.ts";
import { refuse } from "../../common/refusal.ts";
import { oneOf, quote, suggest } from "../../common/words.ts";
import { describeErrors } from "../../engine/dispatch/files.ts";
import { type Version, versionOf } from "../../engine/versions.ts";
import { WORKFLOW_FOLDERS } from "../../workflow/references.ts";
import type { Workflow } from "../../workflow/schema/workflow.ts";
import { repositoryWorkflows } from "../validate.ts";
import type { ExecOptions } from "./options.ts";

/** `jobs` is absent when all of them are wanted. */
export type Choice = { path: string; version: Version; workflow: Workflow; event: string; jobs?: string[] };

type Candidate = Pick<Choice, "path" | "version" | "workflow">;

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
  const event = options.event ?? (having.length > 1 || events.includes("push") ? "push" : (events[0] ?? "push"));
  const chosen = having.filter(({ workflow }) => workflow.on.events[event]);
  if (chosen.length === 0)
    refuse("invalid", `Nothing here runs on ${quote(event)}. Pass --event with ${oneOf(events)}.`);
  return chosen.map((candidate) => ({
    ...candidate,
    event,
    jobs: options.job && withNeeds(candidate.workflow, options.job),
  }));
}

async function readCandidates(root: string, named: string | undefined): Promise<Candidate[]> {
  const isPath = named !== undefined && statSync(named, { throwIfNoEntry: false })?.isFile();
  const paths = isPath ? [resolve(named)] : repositoryWorkflows(root);
  if (paths.length === 0) refuse("not_found", `There are no workflow files in ${WORKFLOW_FOLDERS.join(" or ")}.`);

  const files = await Promise.all(
    paths.map(async (path) => ({ path: relative(root, path), version: versionOf(await Bun.file(path).text()) })),
  );
  const matching = files.filter(({ path, version }) => {
    return (
      !named ||
      isPath ||
      [basename(path), basename(path).replace(/\.ya?ml$/, ""), version.definition?.name].includes(named)
    );
  });
  if (named && matching.length === 0) {
    refuse(
      "invalid",
      `There is no workflow ${quote(named)}. ${suggest(
        named,
        files.map(({ path }) => basename(path)),
      )}`,
    );
  }
  return matching.map((file) => ({
    ...file,
    workflow: file.version.definition ?? refuse("conflict", describeErrors(file)),
  }));
}

function withNeeds({ jobs }: Workflow, wanted: string[]): string[] {
  const keys = new Set(wanted.map((name) => findKey(jobs, name) ?? name));
  for (const key of keys) for (const need of jobs[key]?.needs ?? []) keys.add(need);
  return [...keys];
}
