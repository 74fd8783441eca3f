// The search index, references to issues, and milestones.
import { logFault } from "../../common/log.ts";
import { SECOND } from "../../common/time.ts";
import { dispatchMilestoneActivity } from "../../engine/dispatch/issues.ts";
import { referFromActivity, referFromPush } from "../../forge/issues/referencing.ts";
import { indexIssue, updateIndex } from "../../forge/issues/search/indexing.ts";
import type { BackgroundWork } from "./background-work.ts";

export const ISSUES: BackgroundWork = {
  subscribe(app) {
    const { db, outbox } = app;
    outbox.subscribe("search", "issue.activity", ({ issueId }) => db.transaction(() => indexIssue(db, issueId)));
    outbox.subscribe("references", "issue.activity", (event) => referFromActivity(app, event));
    outbox.subscribe("references", "ref.updated", (event) => referFromPush(app, event));
    outbox.subscribe("triggers", "milestone.activity", (event) => dispatchMilestoneActivity(app, event));
  },
  // For what changes with no event, such as the issues of a deleted repository.
  sweeps: [{ name: "unindexed issues", every: 5 * SECOND, run: ({ db }, stopping) => updateIndex(db, stopping) }],
  // After an upgrade, every issue is waiting.
  start({ db }) {
    const stopping = new AbortController();
    const indexing = updateIndex(db, stopping.signal).catch((error) => logFault("indexing issues", error));
    return () => {
      stopping.abort();
      return indexing;
    };
  },
};
