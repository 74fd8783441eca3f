// Trying a change: running workflows on files that no branch has.

import * as v from "valibot";
import { Pairs, Words } from "../../common/fields.ts";
import { refuse } from "../../common/refusal.ts";
import { MIB } from "../../common/sizes.ts";
import { quote } from "../../common/words.ts";
import { prepareTry } from "../../engine/dispatch/try.ts";
import { authorise } from "../../forge/access.ts";
import { requireQuota } from "../../forge/quota.ts";
import { gitDirectory } from "../../forge/repositories.ts";
import { mayChangeWorkflows } from "../../forge/workflow-changes.ts";
import { MOST_OBJECTS_ASKED_ABOUT, storeCheckedPack, typesOf } from "../../git/packs.ts";
import { isRefName, resolveCommit } from "../../git/refs.ts";
import { typeOfObject } from "../../git/write-objects.ts";
import { AnyObject, Name, Nothing, omittable, Sha } from "../fields.ts";
import { UploadedFile } from "../files.ts";
import { type RepositoryContext, repositoryOperation } from "../operation.ts";
import { changedTree, FilePath, MOST_FILES } from "../repositories/changed-tree.ts";
import { RunSummary, summariseRun } from "./shapes.ts";

const NEEDS = {
  ability: "workflow:try",
  requires: "workflow:try and workflow:dispatch",
  alsoChecks: requireTrier,
} as const;

/** A try brings its own workflow files, so it is for those who may push such files. */
function requireTrier(context: RepositoryContext): void {
  const { app, actor, repository } = context;
  authorise(app.db, actor, repository, "workflow:dispatch");
  if (!mayChangeWorkflows(context)) {
    refuse("forbidden", "A job's token cannot try a change, nor can an app's without the permission workflows=write.");
  }
}

export const findMissingObjects = repositoryOperation({
  route: "POST /api/repos/try/missing",
  summary: "Learn which of these git objects the repository lacks. It changes nothing",
  ...NEEDS,
  input: v.object({ objects: v.pipe(v.array(Sha), v.maxLength(MOST_OBJECTS_ASKED_ABOUT)) }),
  output: v.object({ missing: v.array(Sha) }),
  prepare: (context, { objects }) => typesOf(gitDirectory(context.app, context.repository), objects),
  commit: (_context, { objects }, held) => ({ missing: objects.filter((sha) => !held.has(sha)) }),
});

export const sendTriedObjects = repositoryOperation({
  route: "POST /api/repos/try/objects",
  summary: "Add the objects of a change that is to be tried, as a git pack in application/octet-stream. No ref moves",
  ...NEEDS,
  audit: "try.objects_added",
  input: v.object({ file: UploadedFile }),
  output: Nothing,
  prepare: async (context, { file }) => {
    await requireQuota(context, file.statedSize);
    await storeCheckedPack(gitDirectory(context.app, context.repository), file.bytes);
  },
  commit: () => ({}),
});

function described<Schema extends v.GenericSchema>(schema: Schema, text: string) {
  return omittable(v.pipe(schema, v.description(text)));
}

const TextFile = v.object({
  path: FilePath,
  content: v.pipe(v.nullable(v.string()), v.description("The file's whole text. Null deletes it.")),
});

export const tryChange = repositoryOperation({
  route: "POST /api/repos/try",
  summary: "Run workflows on a change that no branch has. It publishes no check and notifies nobody",
  ...NEEDS,
  audit: "change.tried",
  largestBytes: 16 * MIB,
  input: v.object({
    base: described(Name, "The branch or commit that the change starts from. By default, the default branch."),
    files: described(v.pipe(v.array(TextFile), v.maxLength(MOST_FILES)), "The files that differ from base."),
    tree: described(Sha, "Instead of files, a whole git tree that the repository holds."),
    branch: described(
      v.pipe(v.string(), v.maxLength(255), v.check(isRefName, "must be a branch's name")),
      "A name for this line of work. Your tries with one name share caches and concurrency groups.",
    ),
    title: omittable(v.pipe(v.string(), v.maxLength(1000))),
    workflow: described(Name, "By default, every workflow that runs on the event."),
    event: omittable(Name),
    jobs: described(v.pipe(Words, v.minLength(1), v.maxLength(100)), "Only these, and the jobs that they need."),
    matrix: v.optional(Pairs, {}),
    inputs: v.optional(AnyObject, {}),
    payload: v.optional(AnyObject, {}),
  }),
  output: v.object({ runs: v.array(RunSummary) }),
  prepare: async (context, { base, files, tree: sent, ...input }) => {
    const directory = gitDirectory(context.app, context.repository);
    const { defaultBranch, fullName } = context.repository;
    await requireQuota(context);
    if (sent && files) refuse("invalid", "Send either files or a tree, and not both.");
    if (sent && (await typeOfObject(directory, sent)) !== "tree") {
      refuse("not_found", `tree: ${fullName} has no tree ${sent}. Send it to /api/repos/try/objects first.`);
    }
    const parent = await resolveCommit(directory, base ?? defaultBranch);
    if (!parent && (base || !sent)) refuse("not_found", `base: ${fullName} has no ${quote(base ?? defaultBranch)}.`);
    const tree = sent ?? (files ? await changedTree(directory, parent as string, files, "utf8") : `${parent}^{tree}`);
    const { branch = defaultBranch, title = "A tried change" } = input;
    return prepareTry(context, { ...input, tree, parent, branch, title });
  },
  commit: ({ app, repository, addToAudit }, _input, start) => {
    const runs = start();
    addToAudit({ number: runs[0]?.number, sha: runs[0]?.sha });
    return { runs: runs.map((run) => summariseRun(app, repository, run)) };
  },
});
