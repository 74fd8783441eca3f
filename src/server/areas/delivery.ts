// Secrets, environments, deployments, identity and the audit log.
import { expirePreviews } from "../../forge/deployments.ts";
import { IDENTITY_ROUTES } from "../identity.ts";
import { DELIVERY_PAGES } from "../pages/delivery.tsx";
import { SECRET_PAGES } from "../pages/secrets.tsx";
import type { Area } from "./area.ts";

export const DELIVERY: Area = {
  routes: [...IDENTITY_ROUTES, ...SECRET_PAGES, ...DELIVERY_PAGES],
  subscribe(app) {
    app.outbox.subscribe("pull.activity", (event) => expirePreviews(app, event));
  },
};
