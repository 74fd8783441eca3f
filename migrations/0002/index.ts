import actions from "./actions.sql" with { type: "text" };
import attempts from "./attempts.sql" with { type: "text" };
import audit from "./audit.sql" with { type: "text" };
import bots from "./bots.sql" with { type: "text" };
import checks from "./checks.sql" with { type: "text" };
import coverage from "./coverage.sql" with { type: "text" };
import creationTimes from "./creation-times.sql" with { type: "text" };
import deletions from "./deletions.sql" with { type: "text" };
import deployments from "./deployments.sql" with { type: "text" };
import facts from "./facts.sql" with { type: "text" };
import findings from "./findings.sql" with { type: "text" };
import github from "./github.sql" with { type: "text" };
import hiding from "./hiding.sql" with { type: "text" };
import imports from "./imports.sql" with { type: "text" };
import issues from "./issues.sql" with { type: "text" };
import locking from "./locking.sql" with { type: "text" };
import merging from "./merging.sql" with { type: "text" };
import milestones from "./milestones.sql" with { type: "text" };
import notifications from "./notifications.sql" with { type: "text" };
import outbox from "./outbox.sql" with { type: "text" };
import owning from "./owning.sql" with { type: "text" };
import purges from "./purges.sql" with { type: "text" };
import pushMirrors from "./push-mirrors.sql" with { type: "text" };
import quotas from "./quotas.sql" with { type: "text" };
import references from "./references.sql" with { type: "text" };
import reuse from "./reuse.sql" with { type: "text" };
import reviewers from "./reviewers.sql" with { type: "text" };
import reviews from "./reviews.sql" with { type: "text" };
import runs from "./runs.sql" with { type: "text" };
import schedules from "./schedules.sql" with { type: "text" };
import search from "./search.sql" with { type: "text" };
import shells from "./shells.sql" with { type: "text" };
import suites from "./suites.sql" with { type: "text" };
import timelines from "./timelines.sql" with { type: "text" };
import tries from "./tries.sql" with { type: "text" };

/** The second format: what changed, in a file for each subject. */
export const SECOND_FORMAT: string = [
  runs,
  outbox,
  checks,
  attempts,
  deletions,
  actions,
  suites,
  schedules,
  purges,
  timelines,
  facts,
  issues,
  notifications,
  audit,
  deployments,
  reviewers,
  merging,
  milestones,
  locking,
  search,
  references,
  hiding,
  reviews,
  owning,
  github,
  bots,
  coverage,
  shells,
  quotas,
  pushMirrors,
  findings,
  creationTimes,
  tries,
  reuse,
  imports,
].join("\n");
