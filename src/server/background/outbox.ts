import { SECOND } from "../../common/time.ts";
import type { BackgroundWork } from "./background-work.ts";

export const OUTBOX: BackgroundWork = {
  sweeps: [{ name: "the outbox", every: SECOND, run: (app) => app.outbox.deliverDue() }],
};
