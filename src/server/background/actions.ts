import { HOUR } from "../../common/time.ts";
import { refreshMirrors } from "../../engine/actions-in-use.ts";
import type { BackgroundWork } from "./background-work.ts";
export const ACTIONS: BackgroundWork = {
  sweeps: [{ name: "mirrors of actions", every: HOUR, run: refreshMirrors }],
};
