// Repositories: pushing to them, mirroring them and browsing them.
import { SECOND } from "../../common/time.ts";
import { syncDueMirrors } from "../../forge/mirrors.ts";
import { reconcileAllRefs } from "../../forge/refs.ts";
import { GIT_ROUTES } from "../git/http.ts";
import { LFS_ROUTES } from "../git/lfs.ts";
import { BROWSE_PAGES } from "../pages/repositories/browse.tsx";
import { HISTORY_PAGES } from "../pages/repositories/history.tsx";
import { HOME_PAGES } from "../pages/repositories/home.tsx";
import { REPOSITORY_PAGES } from "../pages/repositories/settings.tsx";
import type { BackgroundWork } from "./background-work.ts";

export const HOSTING: BackgroundWork = {
  routes: [...GIT_ROUTES, ...LFS_ROUTES, ...BROWSE_PAGES, ...HISTORY_PAGES, ...HOME_PAGES, ...REPOSITORY_PAGES],
  sweeps: [{ name: "mirrored repositories", every: 2 * SECOND, run: syncDueMirrors }],
  async start(app) {
    const { ssh_listen: address } = app.settings;
    const stopSsh = address ? await (await import("../git/ssh/server.ts")).startSshServer(app, address) : undefined;
    const recovery = reconcileAllRefs(app);
    return async () => {
      await Promise.all([recovery, stopSsh?.()]);
    };
  },
};
