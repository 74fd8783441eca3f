// What keeps a data folder from growing without end.
import { logFault } from "../../common/log.ts";
import { HOUR, MINUTE, SECOND } from "../../common/time.ts";
import { removeAllStaleLocks } from "../../upkeep/git-folders.ts";
import { maintainRepositories } from "../../upkeep/git-maintenance.ts";
import { removeLeftovers } from "../../upkeep/leftovers.ts";
import { purgeDeletedRepositories } from "../../upkeep/purge.ts";
import { expireLogs, expireRuns, expireTries } from "../../upkeep/retention.ts";
import { type BackgroundWork, betweenBackups, byAge } from "./background-work.ts";

export const UPKEEP: BackgroundWork = {
  sweeps: [
    { name: "old logs", every: 5 * MINUTE, run: betweenBackups(expireLogs) },
    { name: "old runs", every: 5 * MINUTE, run: betweenBackups(expireRuns) },
    { name: "old tries", every: 5 * MINUTE, run: byAge(expireTries) },
    { name: "deleted repositories", every: SECOND, run: purgeDeletedRepositories },
    { name: "commits and workflow files", every: 6 * HOUR, run: betweenBackups(removeLeftovers) },
    { name: "git's loose objects", every: HOUR, run: byAge(maintainRepositories) },
  ],
  async start(app) {
    const stopping = new AbortController();
    const removal = removeAllStaleLocks(app.folder, stopping.signal).catch((error) =>
      logFault("removing stale locks", error),
    );
    return () => {
      stopping.abort();
      return removal;
    };
  },
};
