import { SECOND } from "../../common/time.ts";
import { syncDueMirrors } from "../../forge/mirrors.ts";
import { notePushed, syncDuePushMirrors } from "../../forge/push-mirrors/push-mirrors.ts";
import { reconcileAllRefs } from "../../forge/refs.ts";
import type { BackgroundWork } from "./background-work.ts";

export const REPOSITORIES: BackgroundWork = {
  subscribe(app) {
    app.outbox.subscribe("push mirrors", "ref.updated", (event) => notePushed(app, event));
  },
  sweeps: [
    { name: "mirrored repositories", every: 2 * SECOND, run: syncDueMirrors, overlaps: true },
    { name: "push mirrors", every: 2 * SECOND, run: syncDuePushMirrors, overlaps: true },
  ],
  async start(app) {
    const { ssh_listen: address } = app.settings;
    const stopSsh = address ? await (await import("../git/ssh/server.ts")).startSshServer(app, address) : undefined;
    const recovery = reconcileAllRefs(app);
    return async () => {
      await Promise.all([recovery, stopSsh?.()]);
    };
  },
};
