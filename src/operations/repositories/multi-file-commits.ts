import * as v from "valibot";
import { refuse } from "../../common/refusal.ts";
import { MIB } from "../../common/sizes.ts";
import { quote } from "../../common/words.ts";
import { prepareRefMove } from "../../forge/move-ref.ts";
import { personFor, tipOf } from "../../forge/pulls/comparison.ts";
import { gitDirectory } from "../../forge/repositories.ts";
import { changedPaths } from "../../git/commits.ts";
import { writeCommit } from "../../git/merge.ts";
import { BRANCHES } from "../../git/refs.ts";
import { isTreePath, listTree, type TreeEntry } from "../../git/trees.ts";
import { type FileChange, writeTreeWithAll } from "../../git/write-objects.ts";
import { Base64, Name, omittable } from "../fields.ts";
import { Remark, Sha } from "../issues/shapes.ts";
import { repositoryOperation } from "../operation.ts";

const MOST_FILES = 1000;

// A command line holds only so many.
const PATHS_AT_ONCE = 100;

const File = v.object({
  path: v.pipe(v.string(), v.check(isTreePath, "must be a path inside the repository")),
  content: v.pipe(v.nullable(Base64), v.description("Null deletes the file.")),
});

export const commitFiles = repositoryOperation({
  route: "POST /api/repos/commits",
  summary: "Add, change and delete files on a branch in one commit, if head is still the branch's latest commit",
  ability: "repository:push",
  audit: "files.committed",
  largestBytes: 16 * MIB,
  input: v.object({
    branch: omittable(Name),
    head: Sha,
    message: Remark,
    files: v.pipe(v.array(File), v.maxLength(MOST_FILES)),
  }),
  output: v.object({ commit: Sha }),
  prepare: async (context, { branch = context.repository.defaultBranch, head, message, files }) => {
    const { app, repository, sender } = context;
    const before = tipOf(app.db, repository, branch) ?? refuse("not_found", `There is no branch ${quote(branch)}.`);
    // GitHub's own words, which clients look for.
    if (before !== head)
      refuse("conflict", `Expected branch to point to "${head}" but it did not. Pull and try again.`);
    const directory = gitDirectory(app, repository);
    const tree = await changedTree(directory, before, files);
    const author = personFor(app, sender.name);
    const after = await writeCommit(directory, { tree, parents: [before], message, author, committer: author });
    const move = { ref: BRANCHES + branch, before, after, isDirect: true };
    return { after, recordMove: await prepareRefMove(context, move) };
  },
  commit: (_context, _input, { after, recordMove }) => {
    recordMove();
    return { commit: after };
  },
});

async function changedTree(directory: string, base: string, files: v.InferOutput<typeof File>[]): Promise<string> {
  const paths = files.map(({ path }) => path);
  const repeated = paths.find((path, index) => paths.indexOf(path) !== index);
  if (repeated) refuse("invalid", `files: ${quote(repeated)} is named twice.`);
  const existing = await filesAt(directory, base, paths);
  const changes = files.map(({ path, content }): FileChange => {
    const mode = existing.get(path)?.mode;
    if (content !== null) return { path, mode: mode ?? "100644", content: Buffer.from(content, "base64") };
    return mode ? { path, mode } : refuse("invalid", `files: there is no file ${quote(path)} to delete.`);
  });

  const tree = await writeTreeWithAll(directory, base, changes);
  const written = await filesAt(directory, tree, paths);
  const leftOut = changes.find(({ path, content }) => content && !written.has(path));
  if (leftOut) refuse("invalid", `files: there cannot be a file at ${quote(leftOut.path)}.`);
  const changed = (await changedPaths(directory, base, tree)) ?? refuse("too_large", "files: they replace too much.");
  const displaced = changed.find((path) => !paths.includes(path));
  return displaced ? refuse("invalid", `files: ${quote(displaced)} is in the way. Delete it as well.`) : tree;
}

async function filesAt(directory: string, tree: string, paths: string[]): Promise<Map<string, TreeEntry>> {
  const entries: TreeEntry[] = [];
  for (let start = 0; start < paths.length; start += PATHS_AT_ONCE) {
    entries.push(...(await listTree(directory, tree, paths.slice(start, start + PATHS_AT_ONCE))));
  }
  return new Map(entries.filter(({ type }) => type === "blob").map((entry) => [entry.path, entry]));
}
