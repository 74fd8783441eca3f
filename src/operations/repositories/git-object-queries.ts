// Blobs and trees by their ids, for GitHub's API. Ours reads them by path.
import * as v from "valibot";
import { refuse } from "../../common/refusal.ts";
import { byteSize, MIB } from "../../common/sizes.ts";
import { quote } from "../../common/words.ts";
import { gitDirectory } from "../../forge/repositories.ts";
import { requireCommit, requireEntry } from "../../forge/revisions.ts";
import { readTree, resolveTree } from "../../git/raw-objects.ts";
import { isSha } from "../../git/refs.ts";
import { readBlobs, sizeOfBlob, streamBlob } from "../../git/trees.ts";
import { BYTES, Sha } from "../fields.ts";
import { Download } from "../files.ts";
import { type RepositoryContext, repositoryQuery } from "../operation.ts";

/** It is held whole, and again as base64. */
const LARGEST_BLOB_IN_JSON = 16 * MIB;

/** `name` is a tree's id, or what leads to a commit, which may be followed by `:folder`. */
export async function requireTree({ app, repository }: RepositoryContext, name: string): Promise<string> {
  const [revision = "", path = ""] = name.split(/:(.*)/s);
  const top = await resolveTree(
    gitDirectory(app, repository),
    isSha(revision) ? revision : await requireCommit(app, repository, revision),
  );
  const entry = top && (await requireEntry(app, repository, top, path.replace(/\/$/, "")));
  return entry && entry.type === "tree"
    ? entry.sha
    : refuse("not_found", `${repository.fullName} has no tree ${quote(name)}.`);
}

export const queryTree = repositoryQuery({
  ability: "repository:read",
  input: v.object({ tree: v.string(), isRecursive: v.optional(v.boolean()) }),
  read: async (context, { tree, isRecursive }) => {
    return readTree(gitDirectory(context.app, context.repository), await requireTree(context, tree), isRecursive);
  },
});

export const queryBlob = repositoryQuery({
  ability: "repository:read",
  input: v.object({ sha: Sha, isRaw: v.boolean() }),
  read: async ({ app, repository }, { sha, isRaw }): Promise<Buffer | Download> => {
    const directory = gitDirectory(app, repository);
    const size =
      (await sizeOfBlob(directory, sha)) ?? refuse("not_found", `${repository.fullName} has no blob ${sha}.`);
    if (isRaw) return new Download(BYTES, streamBlob(directory, sha));
    if (size > LARGEST_BLOB_IN_JSON) {
      refuse(
        "too_large",
        `The blob is over the limit of ${byteSize(LARGEST_BLOB_IN_JSON)}. Accept application/vnd.github.raw.`,
      );
    }
    return (await readBlobs(directory, [{ sha, size }]))[0] as Buffer;
  },
});
