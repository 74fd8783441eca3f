// A branch's coverage: now, as a badge, and over time.
import * as v from "valibot";
import { Positive } from "../../common/fields.ts";
import { DAY, isoDate } from "../../common/time.ts";
import { type CommitTotals, dailyTotals, nearestTotals } from "../../coverage/history.ts";
import { shareOf } from "../../coverage/words.ts";
import { can } from "../../forge/access.ts";
import { tipOf } from "../../forge/refs.ts";
import { findRepository, type Repository } from "../../forge/repositories.ts";
import { coverageBadge } from "../../notifications/badge.ts";
import type { App } from "../../store/app.ts";
import { omittable } from "../fields.ts";
import { Download } from "../files.ts";
import { openOperation, repositoryOperation } from "../operation.ts";
import { TOTALS } from "./shapes.ts";

const Word = v.optional(v.string(), "");
const Point = v.object({ date: v.string(), sha: v.string(), ...TOTALS });

function pointOf({ createdAt, ...totals }: CommitTotals): v.InferOutput<typeof Point> {
  return { date: isoDate(createdAt), ...totals };
}

async function latestTotals(app: App, repository: Repository, branch: string): Promise<CommitTotals | undefined> {
  const tip = tipOf(app.db, repository, branch);
  return tip ? nearestTotals(app, repository, tip, branch) : undefined;
}

export const showCoverageTrend = repositoryOperation({
  route: "GET /api/repos/coverage/trend",
  summary: "Read a branch's latest coverage, and the last of each day",
  ability: "check:read",
  input: v.object({ branch: omittable(v.string()), days: v.optional(v.pipe(Positive, v.maxValue(3650)), 90) }),
  output: v.object({ branch: v.string(), latest: v.nullable(Point), days: v.array(Point) }),
  read: async ({ app, repository }, { branch = repository.defaultBranch, days }) => {
    const latest = await latestTotals(app, repository, branch);
    const since = (Math.floor(app.now() / DAY) - days + 1) * DAY;
    const daily = dailyTotals(app.db, repository.id, branch, since);
    return { branch, latest: latest ? pointOf(latest) : null, days: daily.map(pointOf) };
  },
});

export const showCoverageBadge = openOperation({
  route: "GET /api/repos/coverage/badge",
  summary: "Draw a branch's coverage. What is missing, private or has no report gets the same picture",
  input: v.object({ owner: Word, repo: Word, branch: omittable(v.string()) }),
  output: v.instance(Download),
  read: async ({ app, actor }, { owner, repo, branch }) => {
    const repository = findRepository(app.db, owner, repo);
    const isVisible = repository && can(app.db, actor, repository, "check:read");
    const totals = isVisible ? await latestTotals(app, repository, branch ?? repository.defaultBranch) : undefined;
    return new Download("image/svg+xml", coverageBadge(totals ? shareOf(totals) : null));
  },
});
