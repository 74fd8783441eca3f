// Which actions the workflows on this machine need, and where those are to be fetched from.
import { existsSync, statSync } from "node:fs";
import { dirname, join, relative, resolve } from "node:path";
import { type Command, Option } from "commander";
import * as v from "valibot";
import { type Files, type Need, usesOf } from "../../actions/nesting.ts";
import type { Hosts } from "../../actions/upstream.ts";
import { Pairs } from "../../common/fields.ts";
import { refuse } from "../../common/refusal.ts";
import { validate } from "../../common/validate.ts";
import { findWorkingTree } from "../../git/snapshot.ts";
import { describeLockProblems } from "../../workflow/action-lock.ts";
import { parseWorkflow } from "../../workflow/parse.ts";
import { formatProblem } from "../../workflow/problem.ts";
import { parseWorkflowReference } from "../../workflow/references.ts";
import type { Workflow } from "../../workflow/schema/workflow.ts";
import { collect } from "../options.ts";
import { readLockFile, readWorkflowFile, repositoryWorkflows, yamlFiles } from "../workflow-files.ts";

export type SourceOptions = { actionsHost?: string; actionsOrigin?: string[]; localOwner?: string[] };

export function addSourceOptions(command: Command): Command {
  return command
    .addOption(
      new Option("--actions-host <host>", "where owner/name is, such as github.com").env("REVIEWOS_ACTIONS_HOST"),
    )
    .option("--actions-origin <host=url>", "fetch a host's repositories from URL/owner/name", collect)
    .option("--local-owner <name>", "an owner whose actions are on the instance, and not on the host", collect);
}

export function hostsOf({ actionsHost, actionsOrigin = [] }: SourceOptions): Hosts {
  const { origin } = validate(v.object({ origin: Pairs }), { origin: actionsOrigin });
  return { actions_host: actionsHost, actions_origin: origin };
}

/** A path is a workflow file, a folder of them, a repository, or an action's folder. */
export async function needsAt(path: string, options: SourceOptions): Promise<Need[]> {
  const isAction = ["action.yml", "action.yaml"].some((name) => existsSync(join(path, name)));
  const workflows = isAction ? repositoryWorkflows(path) : workflowsAt(path);
  const needs = await Promise.all(workflows.map(needsOf));
  if (isAction) needs.push({ uses: ["./"], workspace: filesIn(path) });
  const localOwners = await localOwnersAt(path, options);
  return needs.map((need) => ({ ...need, localOwners }));
}

export async function localOwnersAt(path: string, { actionsHost, localOwner = [] }: SourceOptions): Promise<string[]> {
  return [...localOwner, ...(await ownerOffHost(path, actionsHost))].map((name) => name.toLowerCase());
}

/** The owner in the clone's origin, unless that is the actions host, where the owner's name is theirs. */
async function ownerOffHost(path: string, actionsHost = ""): Promise<string[]> {
  const folder = resolve(statSync(path).isDirectory() ? path : dirname(path));
  const { originUrl } = await findWorkingTree(folder);
  const [, host, owner] = /^(?:\w+:\/\/)?(?:[^/]*@)?([\w.-]+)(?::\d+)?[:/]([\w-]+)\/[^/]+\/?$/.exec(originUrl) ?? [];
  return owner && host?.toLowerCase() !== actionsHost.toLowerCase().split(":")[0] ? [owner] : [];
}

function workflowsAt(path: string): string[] {
  if (!statSync(path).isDirectory()) return [path];
  const own = repositoryWorkflows(path);
  const files = own.length > 0 ? own : yamlFiles(path);
  return files.length > 0 ? files : refuse("invalid", `${path} holds no workflows.`);
}

async function needsOf(path: string): Promise<Omit<Need, "localOwners">> {
  const definition = await requireWorkflow(path);
  for (const job of Object.values(definition.jobs)) {
    if (!("uses" in job)) continue;
    const isElsewhere = parseWorkflowReference(job.uses)?.kind === "remote";
    if (isElsewhere) {
      console.error(`${path} calls ${job.uses}. Push that repository to the instance, and export it too.`);
    }
  }
  const [, root = "."] = /^(.*)\/\.(?:github|reviewos|forgejo|gitea)\/workflows\/[^/]+$/.exec(resolve(path)) ?? [];
  const uses = usesOf(definition);
  const lock = await readLockFile(root);
  const problems = lock?.problemsOf(relative(root, path), uses) ?? [];
  if (problems.length > 0) refuse("conflict", describeLockProblems(problems));
  return { uses, workspace: filesIn(root), lock: lock?.lockOf(relative(root, path)) };
}

export async function requireWorkflow(path: string): Promise<Workflow> {
  const { definition, errors } = parseWorkflow(await readWorkflowFile(path));
  return definition ?? refuse("conflict", errors.map((problem) => formatProblem(path, problem)).join("\n\n"));
}

export function filesIn(root: string): Files {
  return {
    id: root,
    read: (path) =>
      Bun.file(join(root, path))
        .text()
        .catch(() => undefined),
  };
}
