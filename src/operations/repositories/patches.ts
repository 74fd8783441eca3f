import * as v from "valibot";
import { refuse } from "../../common/refusal.ts";
import { gitDirectory } from "../../forge/repositories.ts";
import { requireCommit } from "../../forge/revisions.ts";
import { EMPTY_TREE, mergeBase, readCommit } from "../../git/commits.ts";
import { streamDiff, streamPatches } from "../../git/patches.ts";
import { Name, omittable } from "../fields.ts";
import { Download } from "../files.ts";
import { repositoryOperation } from "../operation.ts";

const TEXT = "text/plain; charset=utf-8";

export const downloadPatch = repositoryOperation({
  route: "GET /api/repos/patch",
  summary:
    "Download what `head` has done since it parted from `base`, or without `base` that commit, as a diff or as patches",
  ability: "repository:read",
  input: v.object({ base: omittable(Name), head: Name, format: v.optional(v.picklist(["patch", "diff"]), "patch") }),
  output: v.instance(Download),
  read: async ({ app, repository }, input) => {
    const directory = gitDirectory(app, repository);
    const head = await requireCommit(app, repository, input.head);
    const base = input.base && (await requireCommit(app, repository, input.base));
    const start = base ? await mergeBase(directory, base, head) : (await readCommit(directory, head))?.parents[0];
    if (base && !start) refuse("not_found", `${input.base} and ${input.head} have no history in common.`);
    if (input.format === "diff") return new Download(TEXT, await streamDiff(directory, start ?? EMPTY_TREE, head));
    return new Download(TEXT, await streamPatches(directory, [base || start || []].flat(), head));
  },
});
