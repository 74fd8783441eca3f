import { recordFlakes, recordRun, SAMPLE_INTERVAL, sampleCapacity } from "../../insight/record.ts";
import type { BackgroundWork } from "./background-work.ts";

export const INSIGHT: BackgroundWork = {
  subscribe: (app) => {
    app.outbox.subscribe("insight", "run.transitioned", (event) => recordRun(app, event));
    app.outbox.subscribe("insight", "try.transitioned", (event) => recordRun(app, event));
    app.outbox.subscribe("insight", "test.flaky", (event) => recordFlakes(app, event));
  },
  sweeps: [{ name: "runners' capacity", every: SAMPLE_INTERVAL, run: sampleCapacity }],
};
