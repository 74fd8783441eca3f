import store from "./0001-store.sql" with { type: "text" };
import accounts from "./0002-accounts.sql" with { type: "text" };
import repositories from "./0003-repositories.sql" with { type: "text" };
import fleet from "./0004-fleet.sql" with { type: "text" };
import runs from "./0005-runs.sql" with { type: "text" };
import checks from "./0006-checks.sql" with { type: "text" };
import secrets from "./0007-secrets.sql" with { type: "text" };
import people from "./0008-people.sql" with { type: "text" };
import hosting from "./0009-hosting.sql" with { type: "text" };
import reviews from "./0010-reviews.sql" with { type: "text" };
import marketplace from "./0011-marketplace.sql" with { type: "text" };
import releases from "./0012-releases.sql" with { type: "text" };
import plugins from "./0013-plugins.sql" with { type: "text" };
import suites from "./0014-suites.sql" with { type: "text" };
import notify from "./0015-notify.sql" with { type: "text" };
import templates from "./0016-templates.sql" with { type: "text" };
import imports from "./0017-imports.sql" with { type: "text" };
import upkeep from "./0018-upkeep.sql" with { type: "text" };

/** In order. A data folder's format version is the number of these that it has had. */
export const MIGRATIONS: string[] = [
  store,
  accounts,
  repositories,
  fleet,
  runs,
  checks,
  secrets,
  people,
  hosting,
  reviews,
  marketplace,
  releases,
  plugins,
  suites,
  notify,
  templates,
  imports,
  upkeep,
];
