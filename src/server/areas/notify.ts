// Telling people and other systems what has happened.
import { MINUTE, SECOND } from "../../common/time.ts";
import { tellTagMoved } from "../../notify/actions.ts";
import { startCourier } from "../../notify/courier.ts";
import { sweepDeliveries, WEBHOOK_ROUND } from "../../notify/deliveries.ts";
import { tellActivity } from "../../notify/discussions.ts";
import { sweepInboxes } from "../../notify/inbox.ts";
import { MAIL_ROUND } from "../../notify/mail.ts";
import { tellGateReached, tellJobEnded, tellRunEnded } from "../../notify/runs.ts";
import { NOTIFICATION_PAGES } from "../pages/notifications.tsx";
import { subscribeWebhooks } from "../webhooks/events.ts";
import { type Area, byAge } from "./area.ts";

export const NOTIFY: Area = {
  routes: NOTIFICATION_PAGES,
  subscribe(app) {
    app.outbox.subscribe("run.transitioned", (event) => tellRunEnded(app, event));
    app.outbox.subscribe("job.notify", (event) => tellJobEnded(app, event));
    app.outbox.subscribe("gate.reached", (event) => tellGateReached(app, event));
    app.outbox.subscribe("issue.activity", (event) => tellActivity(app, event.issue, event));
    app.outbox.subscribe("pull.activity", (event) => tellActivity(app, event.pull, event));
    app.outbox.subscribe("action.tag_moved", (event) => tellTagMoved(app, event));
    subscribeWebhooks(app);
  },
  sweeps: [
    { name: "deliveries to try again", every: 2 * SECOND, run: (app) => app.signals.send("deliveries") },
    { name: "old notifications", every: MINUTE, run: byAge(sweepInboxes) },
    { name: "old deliveries", every: MINUTE, run: byAge(sweepDeliveries) },
  ],
  start(app) {
    const stops = [MAIL_ROUND, WEBHOOK_ROUND].map((round) => startCourier(app, round));
    return async () => void (await Promise.all(stops.map((stop) => stop())));
  },
};
