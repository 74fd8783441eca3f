// What published actions expect of a server, the bytes that jobs keep on it, and releases.
import { mkdirSync, rmSync } from "node:fs";
import { HOUR, MINUTE } from "../../common/time.ts";
import { refreshMirrors } from "../../engine/actions-in-use.ts";
import { dispatchReleaseActivity } from "../../engine/dispatch/release.ts";
import { expireArtifacts } from "../../results/artifacts/artifacts.ts";
import { evictCaches } from "../../results/caches.ts";
import { dropAbandonedUploads } from "../../results/uploads.ts";
import type { App } from "../../store/app.ts";
import { collectBlobs, scratchFolder } from "../../store/blobs.ts";
import { type BackgroundWork, betweenBackups } from "./background-work.ts";

export const ACTIONS: BackgroundWork = {
  subscribe(app) {
    app.outbox.subscribe("triggers", "release.activity", (event) => dispatchReleaseActivity(app, event));
  },
  sweeps: [
    { name: "storage", every: 5 * MINUTE, run: betweenBackups(freeStorage) },
    { name: "mirrors of actions", every: HOUR, run: refreshMirrors },
  ],
  start(app) {
    rmSync(scratchFolder(app), { recursive: true, force: true });
    mkdirSync(scratchFolder(app), { mode: 0o700 });
  },
};

function freeStorage(app: App): Promise<void> {
  dropAbandonedUploads(app);
  expireArtifacts(app);
  evictCaches(app);
  return collectBlobs(app);
}
