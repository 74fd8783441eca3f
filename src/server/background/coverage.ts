import { HOUR } from "../../common/time.ts";
import { renameBranchTotals } from "../../coverage/history.ts";
import { publishCoverage, publishForOpenPulls, publishForPull } from "../../coverage/publish.ts";
import { sweepCoverage } from "../../coverage/retention.ts";
import { runById } from "../../engine/records/runs.ts";
import { type BackgroundWork, byAge } from "./background-work.ts";

const CHANGES_OF_DIFF = ["opened", "reopened", "pushed", "force_pushed", "base_changed", "base_rewound"];

export const COVERAGE: BackgroundWork = {
  subscribe(app) {
    const { db, outbox } = app;
    outbox.subscribe("coverage", "coverage.reported", ({ repositoryId, sha }) =>
      publishCoverage(app, repositoryId, sha),
    );
    outbox.subscribe("coverage", "coverage.minimums_changed", ({ repositoryId }) =>
      publishForOpenPulls(app, repositoryId),
    );
    outbox.subscribe("coverage", "branch.renamed", ({ repositoryId, from, to }) =>
      renameBranchTotals(db, repositoryId, from, to),
    );
    outbox.subscribe("coverage", "run.transitioned", async ({ repositoryId, runId }) => {
      const run = runById(db, runId);
      if (run) await publishCoverage(app, repositoryId, run.sha);
    });
    outbox.subscribe("coverage", "checks.filtered", ({ repositoryId, issueId }) =>
      publishForPull(app, repositoryId, issueId),
    );
    outbox.subscribe("coverage", "issue.activity", async ({ repositoryId, issueId, fact }) => {
      if (CHANGES_OF_DIFF.includes(fact.kind)) await publishForPull(app, repositoryId, issueId);
    });
  },
  sweeps: [{ name: "old coverage", every: HOUR, run: byAge(sweepCoverage) }],
};
