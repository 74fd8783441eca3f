import * as v from "valibot";
import { Positive } from "../../common/fields.ts";
import { findDivergence, notItsOwn } from "../../forge/pulls/divergence.ts";
import { findPull } from "../../forge/pulls/pulls.ts";
import { gitDirectory } from "../../forge/repositories.ts";
import { streamDiff, streamPatches } from "../../git/patches.ts";
import { Download } from "../files.ts";
import { repositoryOperation } from "../operation.ts";

const TEXT = "text/plain; charset=utf-8";

export const downloadPullPatch = repositoryOperation({
  route: "GET /api/repos/pulls/patch",
  summary: "Download a pull request as one diff, or as a patch for each commit",
  ability: "pull:read",
  input: v.object({ number: Positive, format: v.optional(v.picklist(["patch", "diff"]), "patch") }),
  output: v.instance(Download),
  read: async ({ app, repository }, { number, format }) => {
    const pull = findPull(app.db, repository, number);
    const directory = gitDirectory(app, repository);
    if (format === "diff") return new Download(TEXT, await streamDiff(directory, pull.forkPoint, pull.headSha));
    const others = notItsOwn(await findDivergence(directory, pull.baseSha, pull.headSha, pull));
    return new Download(TEXT, await streamPatches(directory, others, pull.headSha));
  },
});
