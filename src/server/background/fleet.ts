// Pools, queues and runners, and keeping finished logs on S3.
import { MINUTE } from "../../common/time.ts";
import { retireSpentRunners } from "../../fleet/lifecycle.ts";
import { archiveLogs } from "../../results/log-archive.ts";
import { type BackgroundWork, betweenBackups } from "./background-work.ts";

export const FLEET: BackgroundWork = {
  sweeps: [
    { name: "spent runners", every: MINUTE, run: retireSpentRunners },
    { name: "finished logs", every: MINUTE, run: betweenBackups(archiveLogs) },
  ],
};
