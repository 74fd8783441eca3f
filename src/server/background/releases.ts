import { dispatchReleaseActivity } from "../../engine/dispatch/release.ts";
import type { BackgroundWork } from "./background-work.ts";
export const RELEASES: BackgroundWork = {
  subscribe(app) {
    app.outbox.subscribe("triggers", "release.activity", (event) => dispatchReleaseActivity(app, event));
  },
};
