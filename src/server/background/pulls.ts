// Issues, pull requests, checks and the merge queue.

import { MINUTE, SECOND } from "../../common/time.ts";
import { dispatchIssueActivity } from "../../engine/dispatch/issues.ts";
import { cancelMergeGroup, dispatchMergeGroup } from "../../engine/dispatch/merge-group.ts";
import { advanceAutoMerges, wakeOverlookedAutoMerges } from "../../forge/auto-merge/advance.ts";
import { askCodeOwners } from "../../forge/pulls/asking.ts";
import { followMerge } from "../../forge/pulls/follow-merge.ts";
import { followPush } from "../../forge/pulls/follow-push.ts";
import { advanceQueues } from "../../forge/queue/advance.ts";
import { wakeStalledQueues } from "../../forge/queue/entries.ts";
import type { BackgroundWork } from "./background-work.ts";

export const PULLS: BackgroundWork = {
  subscribe(app) {
    app.outbox.subscribe("pulls", "ref.updated", (event) => followPush(app, event), "ref");
    app.outbox.subscribe("triggers", "issue.activity", (event) => dispatchIssueActivity(app, event), "issueId");
    app.outbox.subscribe("code owners", "issue.activity", (event) => askCodeOwners(app, event));
    app.outbox.subscribe("stacks", "issue.activity", (event) => followMerge(app, event));
    app.outbox.subscribe("auto-merge", "auto_merge.woken", ({ repositoryId, issueIds }) =>
      advanceAutoMerges(app, repositoryId, issueIds),
    );
    app.outbox.subscribe("merge queue", "queue.woken", ({ repositoryId }) => advanceQueues(app, repositoryId));
    app.outbox.subscribe("triggers", "queue.commit_built", (event) => dispatchMergeGroup(app, event), "sha");
    app.outbox.subscribe("triggers", "queue.commit_dropped", (event) => cancelMergeGroup(app, event), "sha");
  },
  sweeps: [
    { name: "stalled merge queues", every: SECOND, run: wakeStalledQueues },
    { name: "overlooked auto-merges", every: MINUTE, run: wakeOverlookedAutoMerges },
  ],
};
