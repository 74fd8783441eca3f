// The bytes that jobs keep on the server: logs, artifacts and caches.

import { mkdirSync, rmSync } from "node:fs";
import { MINUTE } from "../../common/time.ts";
import { expireArtifacts } from "../../results/artifacts/artifacts.ts";
import { evictCaches } from "../../results/caches.ts";
import { archiveLogs } from "../../results/log-archive.ts";
import { dropAbandonedUploads } from "../../results/uploads.ts";
import type { App } from "../../store/app.ts";
import { collectBlobs, scratchFolder } from "../../store/blobs.ts";
import { type BackgroundWork, betweenBackups } from "./background-work.ts";

export const STORAGE: BackgroundWork = {
  sweeps: [
    { name: "storage", every: 5 * MINUTE, run: betweenBackups(freeStorage) },
    { name: "finished logs", every: MINUTE, run: betweenBackups(archiveLogs) },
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
