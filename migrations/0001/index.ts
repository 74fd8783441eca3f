import accounts from "./accounts.sql" with { type: "text" };
import actions from "./actions.sql" with { type: "text" };
import fleet from "./fleet.sql" with { type: "text" };
import insight from "./insight.sql" with { type: "text" };
import issues from "./issues.sql" with { type: "text" };
import notify from "./notify.sql" with { type: "text" };
import organisations from "./organisations.sql" with { type: "text" };
import pulls from "./pulls.sql" with { type: "text" };
import releases from "./releases.sql" with { type: "text" };
import repositories from "./repositories.sql" with { type: "text" };
import results from "./results.sql" with { type: "text" };
import runs from "./runs.sql" with { type: "text" };
import secrets from "./secrets.sql" with { type: "text" };
import store from "./store.sql" with { type: "text" };
import suites from "./suites.sql" with { type: "text" };
import workflows from "./workflows.sql" with { type: "text" };

/** The first format: every table, in a file for each subject. */
export const FIRST_FORMAT: string = [
  store,
  accounts,
  organisations,
  repositories,
  issues,
  pulls,
  releases,
  fleet,
  secrets,
  workflows,
  runs,
  results,
  actions,
  suites,
  notify,
  insight,
].join("\n");
