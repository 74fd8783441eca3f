// Anybody who can read a repository can ask for these, and each can keep a core busy for seconds.
import { availableParallelism } from "node:os";
import { MIB } from "../common/sizes.ts";
import { SECOND } from "../common/time.ts";
import { type SlotLimits, WorkSlots } from "../common/work-slots.ts";
import { allocatingAtMost } from "./tree-limits.ts";

/** A repository's folder, and whose turn the reading of it takes. */
export type GitReader = { directory: string; caller: string };

/** Git holds each version of a file whole, and each commit's list of changes. This has room for about a million of those. */
export const LARGEST_READ = 8 * MIB;
export const BOUNDED_MEMORY: Record<string, string> = allocatingAtMost(LARGEST_READ);

const LIMITS: SlotLimits = {
  atOnce: Math.max(2, Math.floor(availableParallelism() / 2)),
  mostWaiting: 64,
  mostWaitingPerCaller: 8,
  longestWait: 10 * SECOND,
};

export const heavyReads: WorkSlots = new WorkSlots(
  LIMITS,
  "Too many searches, blames and histories are being read at once. Try again in a moment.",
);

/** These start whenever a folder is looked at, so they are kept from delaying what somebody has asked for. */
export const folderWalks: WorkSlots = new WorkSlots(
  { ...LIMITS, atOnce: 2 },
  "Too many folders' histories are being read at once. Try again in a moment.",
);
