import { dispatchDeployment } from "../../engine/dispatch/deployments.ts";
import { expirePreviews } from "../../forge/deployments.ts";
import type { BackgroundWork } from "./background-work.ts";

export const ENVIRONMENTS: BackgroundWork = {
  subscribe(app) {
    app.outbox.subscribe("previews", "issue.activity", (event) => expirePreviews(app, event), "issueId");
    app.outbox.subscribe("triggers", "deployment.activity", (event) => dispatchDeployment(app, event));
  },
};
