import { MIB } from "../common/sizes.ts";
import { EMPTY_TREE } from "./commits.ts";
import { git, streamGit } from "./spawn.ts";
import { allocatingAtMost, LONGEST_WALK } from "./tree-limits.ts";

// Room for the queue of about a million files.
const LARGEST_ALLOCATION = 10 * MIB;

/** Stands for the names, modes and contents of a commit's files: all of them, or those that these lists of pathspecs match. */
export async function digestOfFiles(directory: string, commit: string, pathspecs?: string[][]): Promise<string> {
  if (!pathspecs)
    return (await git(directory, ["rev-parse", "--verify", "--end-of-options", `${commit}^{tree}`])).trim();
  const options = {
    env: { GIT_LITERAL_PATHSPECS: "0", ...allocatingAtMost(LARGEST_ALLOCATION) },
    signal: AbortSignal.timeout(LONGEST_WALK),
  };
  const digests = pathspecs.map(async (list) => {
    const hasher = new Bun.SHA256();
    const args = ["diff-tree", "-r", "-z", "--no-renames", "--end-of-options", EMPTY_TREE, commit, "--", ...list];
    for await (const bytes of streamGit(directory, args, options)) hasher.update(bytes);
    return hasher.digest("hex");
  });
  return (await Promise.all(digests)).join(" ");
}
