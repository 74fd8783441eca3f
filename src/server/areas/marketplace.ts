// What published actions expect of a server, and the bytes that jobs keep on it.
import { rmSync } from "node:fs";
import { MINUTE } from "../../common/time.ts";
import { collectBlobs, scratchFolder } from "../../store/blobs.ts";
import type { Area } from "./area.ts";

export const MARKETPLACE: Area = {
  routes: [],
  sweeps: [{ name: "unused blobs", every: 10 * MINUTE, run: collectBlobs }],
  start(app) {
    rmSync(scratchFolder(app), { recursive: true, force: true });
    return async () => {};
  },
};
