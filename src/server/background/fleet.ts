import { MINUTE, SECOND } from "../../common/time.ts";
import { retireSpentRunners } from "../../fleet/lifecycle.ts";
import type { BackgroundWork } from "./background-work.ts";
export const FLEET: BackgroundWork = {
  sweeps: [
    { name: "spent runners", every: MINUTE, run: retireSpentRunners },
    // Going quiet is a change that nobody makes, so nothing else tells an open page of it.
    { name: "silent runners", every: 15 * SECOND, run: (app) => app.signals.send("runners") },
  ],
};
