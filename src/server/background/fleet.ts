// Pools, queues and runners, and keeping finished logs on S3.
import { MINUTE } from "../../common/time.ts";
import { retireSpentRunners } from "../../fleet/lifecycle.ts";
import { archiveLogs } from "../../results/log-archive.ts";
import { FLEET_PAGES } from "../pages/fleet.tsx";
import { FLEET_ROUTES } from "../runners/fleet.ts";
import { type BackgroundWork, betweenBackups } from "./background-work.ts";

export const FLEET: BackgroundWork = {
  routes: [...FLEET_ROUTES, ...FLEET_PAGES],
  sweeps: [
    { name: "spent runners", every: MINUTE, run: retireSpentRunners },
    { name: "finished logs", every: MINUTE, run: betweenBackups(archiveLogs) },
  ],
};
