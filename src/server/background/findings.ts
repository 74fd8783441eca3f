import { MINUTE } from "../../common/time.ts";
import { runById } from "../../engine/records/runs.ts";
import { hasAnalyses } from "../../results/findings/analyses.ts";
import { refreshChecks } from "../../results/findings/check.ts";
import { publishCopies } from "../../results/findings/copy.ts";
import { sweepFindings } from "../../results/findings/retention.ts";
import { type BackgroundWork, byAge } from "./background-work.ts";

/** What gives a pull request a head or a base that it did not have. */
const NEW_COMPARISON = ["opened", "reopened", "pushed", "force_pushed", "base_changed", "base_rewound"];

export const FINDINGS: BackgroundWork = {
  subscribe(app) {
    app.outbox.subscribe("findings", "findings.changed", (event) => refreshChecks(app, event.repositoryId, event));
    app.outbox.subscribe("findings", "findings.copied", (event) => publishCopies(app, event.repositoryId, event.jobId));
    app.outbox.subscribe("findings", "issue.activity", async ({ repositoryId, issueId, fact }) => {
      const mayMatter = NEW_COMPARISON.includes(fact.kind) && hasAnalyses(app.db, repositoryId);
      if (mayMatter) await refreshChecks(app, repositoryId, { issueId });
    });
    app.outbox.subscribe("findings", "checks.filtered", async ({ repositoryId, issueId }) => {
      if (hasAnalyses(app.db, repositoryId)) await refreshChecks(app, repositoryId, { issueId });
    });
    // A re-run withdraws its jobs' analyses, and once a run has ended no more are waited for.
    app.outbox.subscribe("findings", "run.transitioned", async ({ repositoryId, runId }) => {
      const run = hasAnalyses(app.db, repositoryId) && runById(app.db, runId);
      if (run) await refreshChecks(app, repositoryId, { sha: run.sha, ref: run.ref });
    });
  },
  sweeps: [{ name: "old findings", every: 10 * MINUTE, run: byAge(sweepFindings) }],
};
