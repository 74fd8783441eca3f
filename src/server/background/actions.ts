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
import { MIRROR_ROUTES } from "../git/action-mirrors.ts";
import { GITHUB_ROUTES } from "../github/routes.ts";
import { ACTION_SOURCE_PAGES } from "../pages/actions.tsx";
import { RUN_RESOURCE_PAGES } from "../pages/artifacts.tsx";
import { RELEASE_PAGES } from "../pages/releases.tsx";
import { RUNNER_TOOLKIT_ROUTES } from "../runners/toolkit.ts";
import { ARTIFACT_ROUTES } from "../toolkit/artifacts.ts";
import { BLOB_ROUTES } from "../toolkit/blobs.ts";
import { CACHE_ROUTES } from "../toolkit/caches.ts";
import { LOOSE_FILE_ROUTES } from "../toolkit/loose-files.ts";
import { UNKNOWN_TWIRP_METHOD } from "../toolkit/routing.ts";
import { type BackgroundWork, betweenBackups } from "./background-work.ts";

export const MARKETPLACE: BackgroundWork = {
  routes: [
    ...CACHE_ROUTES,
    ...ARTIFACT_ROUTES,
    ...LOOSE_FILE_ROUTES,
    ...BLOB_ROUTES,
    UNKNOWN_TWIRP_METHOD,
    ...RUNNER_TOOLKIT_ROUTES,
    ...MIRROR_ROUTES,
    ...GITHUB_ROUTES,
    ...RUN_RESOURCE_PAGES,
    ...ACTION_SOURCE_PAGES,
    ...RELEASE_PAGES,
  ],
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
