// Secrets, environments, deployments, identity and the audit log.
import { expirePreviews } from "../../forge/deployments.ts";
import { DELIVERY_PAGES } from "../pages/environments.tsx";
import { SECRET_PAGES } from "../pages/secrets.tsx";
import { IDENTITY_ROUTES } from "../runners/identity.ts";
import type { BackgroundWork } from "./background-work.ts";

export const DELIVERY: BackgroundWork = {
  routes: [...IDENTITY_ROUTES, ...SECRET_PAGES, ...DELIVERY_PAGES],
  subscribe(app) {
    app.outbox.subscribe("previews", "pull.activity", (event) => expirePreviews(app, event), "repositoryId");
  },
};
