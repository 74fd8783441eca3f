import accounts from "./accounts.sql" with { type: "text" };
import actions from "./actions.sql" with { type: "text" };
import attachments from "./attachments.sql" with { type: "text" };
import attempts from "./attempts.sql" with { type: "text" };
import audit from "./audit.sql" with { type: "text" };
import bots from "./bots.sql" with { type: "text" };
import caches from "./caches.sql" with { type: "text" };
import checks from "./checks.sql" with { type: "text" };
import coverage from "./coverage.sql" with { type: "text" };
import deployments from "./deployments.sql" with { type: "text" };
import environments from "./environments.sql" with { type: "text" };
import findings from "./findings.sql" with { type: "text" };
import imports from "./imports.sql" with { type: "text" };
import issues from "./issues.sql" with { type: "text" };
import merging from "./merging.sql" with { type: "text" };
import milestones from "./milestones.sql" with { type: "text" };
import notifications from "./notifications.sql" with { type: "text" };
import outbox from "./outbox.sql" with { type: "text" };
import protection from "./protection.sql" with { type: "text" };
import pulls from "./pulls.sql" with { type: "text" };
import pushMirrors from "./push-mirrors.sql" with { type: "text" };
import references from "./references.sql" with { type: "text" };
import repositories from "./repositories.sql" with { type: "text" };
import reuse from "./reuse.sql" with { type: "text" };
import reviews from "./reviews.sql" with { type: "text" };
import runs from "./runs.sql" with { type: "text" };
import search from "./search.sql" with { type: "text" };
import secrets from "./secrets.sql" with { type: "text" };
import shells from "./shells.sql" with { type: "text" };
import testResults from "./test-results.sql" with { type: "text" };
import timelines from "./timelines.sql" with { type: "text" };
import undeliveredEvents from "./undelivered-events.sql" with { type: "text" };
import webhooks from "./webhooks.sql" with { type: "text" };
import workflows from "./workflows.sql" with { type: "text" };

/** The second format: what changed, in a file for each subject. A file may read what one before it has made. */
export const SECOND_FORMAT: string = [
  accounts,
  audit,
  bots,
  repositories,
  pushMirrors,
  protection,
  workflows,
  runs,
  attempts,
  reuse,
  shells,
  actions,
  secrets,
  environments,
  deployments,
  caches,
  checks,
  testResults,
  coverage,
  findings,
  issues,
  milestones,
  pulls,
  reviews,
  merging,
  timelines,
  references,
  attachments,
  search,
  notifications,
  webhooks,
  outbox,
  undeliveredEvents,
  imports,
].join("\n");
