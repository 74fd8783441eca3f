// A pull request's run is about its head, and checks out a merge commit, in which the base has moved the lines.
import { gitDirectory, type Repository } from "../../forge/repositories.ts";
import { followRanges, type RangeFollower } from "../../git/follow-lines.ts";
import type { App } from "../../store/app.ts";
import type { ReportOrigin } from "./origin.ts";

/** Follows lines of these files from the commit that was tested. A line that only the base has leads nowhere. */
export function followToBranch(
  app: App,
  repository: Repository,
  { testedSha, sha }: Pick<ReportOrigin, "testedSha" | "sha">,
  paths: string[],
): Promise<RangeFollower> {
  return followRanges(gitDirectory(app, repository), testedSha, sha, paths);
}
