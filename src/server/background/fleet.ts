import { MINUTE } from "../../common/time.ts";
import { retireSpentRunners } from "../../fleet/lifecycle.ts";
import type { BackgroundWork } from "./background-work.ts";
export const FLEET: BackgroundWork = {
  sweeps: [{ name: "spent runners", every: MINUTE, run: retireSpentRunners }],
};
