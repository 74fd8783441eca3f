// Building a commit without a clone. What is written belongs to no branch until a ref is pointed at it, and the rules for
// branches and for workflow files are applied then.

import * as v from "valibot";
import { refuse } from "../../common/refusal.ts";
import { MIB } from "../../common/sizes.ts";
import { personFor } from "../../forge/commit-person.ts";
import { requireQuota } from "../../forge/quota.ts";
import { gitDirectory } from "../../forge/repositories.ts";
import { editTree, requireFewFolders, type TreeEdit, TYPE_OF_MODE } from "../../git/edit-tree.ts";
import { blobId, resolveTree, writeBlobs, writeRawCommit } from "../../git/raw-objects.ts";
import { NO_COMMIT } from "../../git/refs.ts";
import { isTreePath } from "../../git/trees.ts";
import { typesOfObjects } from "../../git/write-objects.ts";
import { NO_NUL, objectOnly, omittable, Sha } from "../fields.ts";
import { repositoryOperation } from "../operation.ts";
import { requireTree } from "./git-object-queries.ts";

const LARGEST_REQUEST_BYTES = 16 * MIB;
const MOST_TREE_ENTRIES = 10_000;
const MOST_PARENTS = 100;
// With a signature, that keeps a commit far below the 10 MB that a push may bring.
const LARGEST_MESSAGE_BYTES = MIB;

const Written = v.object({ sha: Sha });

export const createBlob = repositoryOperation({
  route: "POST /api/repos/git/blobs",
  summary: "Store the content of a file, for a tree to name",
  ability: "repository:push",
  audit: "blob.created",
  largestBytes: LARGEST_REQUEST_BYTES,
  input: v.object({ content: v.string(), encoding: v.optional(v.picklist(["utf-8", "utf8", "base64"]), "utf-8") }),
  output: Written,
  prepare: async ({ app, repository }, { content, encoding }) => {
    if (encoding === "base64" && /[^\w\s+/=-]/.test(content)) refuse("invalid", "content: must be base64");
    const bytes = Buffer.from(content, encoding);
    await requireQuota({ app, repository }, bytes.length);
    await writeBlobs(gitDirectory(app, repository), [bytes]);
    return blobId(bytes);
  },
  commit: ({ addToAudit }, _input, sha) => {
    addToAudit({ sha, content: undefined });
    return { sha };
  },
});

// Git refuses to check out a tree that has its own folder's name, in any spelling that a file system takes for it.
const GIT_FOLDER = /(^|[/\\])(\.git|git~1)[. ]*([/\\:]|$)/i;

const NewEntry = v.pipe(
  v.object({
    path: v.pipe(
      v.string(),
      v.check((path) => isTreePath(path) && !GIT_FOLDER.test(path), "must be a path inside the repository"),
    ),
    mode: v.optional(
      v.pipe(
        v.string(),
        v.transform((mode) => mode.padStart(6, "0")),
        v.picklist(Object.keys(TYPE_OF_MODE) as TreeEdit["mode"][]),
      ),
      "100644",
    ),
    type: v.nullish(v.picklist(["blob", "tree", "commit"])),
    sha: v.nullish(v.pipe(Sha, v.notValue(NO_COMMIT), v.description("Null deletes what is at the path."))),
    content: v.nullish(v.string()),
  }),
  v.check(
    ({ sha, content }) => (typeof content === "string" ? !sha : sha !== undefined),
    "must have either sha or content",
  ),
  v.check(
    ({ mode, content }) => typeof content !== "string" || TYPE_OF_MODE[mode] === "blob",
    "must be a file to have content",
  ),
  v.check(
    ({ mode, type, sha }) => !sha || !type || type === TYPE_OF_MODE[mode],
    "must have the type that goes with its mode",
  ),
);

export const createTree = repositoryOperation({
  route: "POST /api/repos/git/trees",
  summary: "Store a tree of files: those that are given, or those of `base_tree` with these changed",
  ability: "repository:push",
  audit: "tree.created",
  largestBytes: LARGEST_REQUEST_BYTES,
  input: v.object({
    tree: v.pipe(v.array(NewEntry), v.maxLength(MOST_TREE_ENTRIES)),
    base_tree: omittable(v.pipe(v.string(), v.description("A tree, a commit, a branch or a tag."))),
  }),
  output: Written,
  prepare: async (context, { tree, base_tree }) => {
    const directory = gitDirectory(context.app, context.repository);
    await requireQuota(context);
    requireFewFolders(tree.map(({ path }) => path));
    const base =
      base_tree &&
      (await requireTree(context, base_tree).catch(() =>
        refuse("invalid", "base_tree: is not a tree of this repository"),
      ));
    // A submodule's commit is in another repository.
    const named = tree.flatMap(({ sha, mode }) => (sha && mode !== "160000" ? { sha, type: TYPE_OF_MODE[mode] } : []));
    await requireObjects(directory, "tree", named);

    const contents = tree.map(({ content }) => (typeof content === "string" ? Buffer.from(content) : undefined));
    await writeBlobs(
      directory,
      contents.filter((content) => content !== undefined),
    );
    const edits = tree.map(({ path, mode, sha }, index) => {
      const content = contents[index];
      return { path, mode, sha: content ? blobId(content) : (sha ?? undefined) };
    });
    return editTree(directory, base, edits);
  },
  commit: ({ addToAudit }, _input, sha) => {
    addToAudit({ sha });
    return { sha };
  },
});

async function requireObjects(
  directory: string,
  field: string,
  wanted: { sha: string; type: string }[],
): Promise<void> {
  const types = await typesOfObjects(
    directory,
    wanted.map(({ sha }) => sha),
  );
  const missing = wanted.find(({ sha, type }) => types.get(sha) !== type);
  if (missing) refuse("invalid", `${field}: this repository has no ${missing.type} ${missing.sha}.`);
}

const Identity = v.pipe(
  v.string(),
  v.trim(),
  v.maxLength(255),
  v.regex(/^[^<>\p{Cc}]*$/u, "must not hold <, > or a line break"),
);

const Signer = objectOnly({
  name: v.optional(v.pipe(Identity, v.nonEmpty())),
  email: v.optional(Identity),
  date: v.optional(
    v.pipe(
      v.string(),
      v.check((date) => /^\d{4}-/.test(date) && Date.parse(date) >= 0, "must be a time, like 2030-01-31T12:00:00Z"),
    ),
  ),
});

export const createCommit = repositoryOperation({
  route: "POST /api/repos/git/commits",
  summary: "Store a commit of a tree. Its author is the caller unless one is given, and its committer its author",
  ability: "repository:push",
  audit: "commit.created",
  input: v.object({
    message: v.pipe(v.string(), v.maxBytes(LARGEST_MESSAGE_BYTES), NO_NUL),
    tree: Sha,
    parents: v.optional(v.pipe(v.array(Sha), v.maxLength(MOST_PARENTS)), []),
    author: v.optional(Signer),
    committer: v.optional(Signer),
    signature: omittable(
      v.pipe(v.string(), v.maxLength(65_536), NO_NUL, v.description("It is stored, and not verified.")),
    ),
  }),
  output: Written,
  prepare: async ({ app, repository, sender }, input) => {
    const directory = gitDirectory(app, repository);
    const tree =
      (await resolveTree(directory, input.tree)) ??
      refuse("invalid", `tree: this repository has no tree ${input.tree}.`);
    await requireObjects(
      directory,
      "parents",
      input.parents.map((sha) => ({ sha, type: "commit" })),
    );
    const author = { ...personFor(app, sender.name), ...input.author };
    return writeRawCommit(directory, { ...input, tree, author, committer: { ...author, ...input.committer } });
  },
  commit: ({ addToAudit }, _input, sha) => {
    addToAudit({ sha, signature: undefined });
    return { sha };
  },
});
