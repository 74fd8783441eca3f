// Telling people and other systems what has happened.
import { MINUTE, SECOND } from "../../common/time.ts";
import { tellTagMoved } from "../../notifications/actions.ts";
import { sweepDeliveries, WEBHOOK_QUEUE } from "../../notifications/deliveries.ts";
import { startDeliveryWorker } from "../../notifications/delivery-worker.ts";
import { tellActivity } from "../../notifications/discussions.ts";
import { tellForkRunsWait } from "../../notifications/fork-runs.ts";
import { sweepInboxes } from "../../notifications/inbox.ts";
import { MAIL_QUEUE } from "../../notifications/mail.ts";
import {
  tellGateDecided,
  tellGateLeft,
  tellGateReached,
  tellJobEnded,
  tellRunEnded,
} from "../../notifications/runs.ts";
import { type BackgroundWork, byAge } from "./background-work.ts";
import { subscribeWebhooks } from "./webhooks.ts";

export const NOTIFICATIONS: BackgroundWork = {
  subscribe(app) {
    app.outbox.subscribe("notifications", "run.transitioned", (event) => tellRunEnded(app, event));
    app.outbox.subscribe("forks' runs", "run.transitioned", (event) => tellForkRunsWait(app, event));
    app.outbox.subscribe("notifications", "job.notify", (event) => tellJobEnded(app, event));
    app.outbox.subscribe("notifications", "gate.reached", (event) => tellGateReached(app, event));
    app.outbox.subscribe("notifications", "gate.decided", (event) => tellGateDecided(app, event));
    app.outbox.subscribe("notifications", "gate.left", (event) => tellGateLeft(app, event));
    app.outbox.subscribe("notifications", "issue.activity", (event) => tellActivity(app, event));
    app.outbox.subscribe("notifications", "action.tag_moved", (event) => tellTagMoved(app, event));
    subscribeWebhooks(app);
  },
  sweeps: [
    { name: "deliveries to try again", every: 2 * SECOND, run: (app) => app.signals.send("deliveries") },
    { name: "old notifications", every: MINUTE, run: byAge(sweepInboxes) },
    { name: "old deliveries", every: MINUTE, run: byAge(sweepDeliveries) },
  ],
  start(app) {
    const stops = [MAIL_QUEUE, WEBHOOK_QUEUE].map((round) => startDeliveryWorker(app, round));
    return async () => void (await Promise.all(stops.map((stop) => stop())));
  },
};
