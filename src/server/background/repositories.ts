import { SECOND } from "../../common/time.ts";
import { syncDueMirrors } from "../../forge/mirrors.ts";
import { reconcileAllRefs } from "../../forge/refs.ts";
import type { BackgroundWork } from "./background-work.ts";

export const REPOSITORIES: BackgroundWork = {
  sweeps: [{ name: "mirrored repositories", every: 2 * SECOND, run: syncDueMirrors, overlaps: true }],
  async start(app) {
    const { ssh_listen: address } = app.settings;
    const stopSsh = address ? await (await import("../git/ssh/server.ts")).startSshServer(app, address) : undefined;
    const recovery = reconcileAllRefs(app);
    return async () => {
      await Promise.all([recovery, stopSsh?.()]);
    };
  },
};
