// What a process keeps in memory about its data folder. A restart loses all of it, and nothing is the worse for that.

import type { FrameQueue } from "../common/frames.ts";
import { LruCache } from "../common/lru-cache.ts";
import { MIB } from "../common/sizes.ts";
import type { LogBlock } from "../protocol/messages.ts";
import type { InputFrame, OutputFrame, ShellRequest } from "../protocol/shells.ts";
import type { LogTail } from "./log-tail.ts";
import { Traffic } from "./traffic.ts";

const MOST_LOG_TAILS = 2000;
const MOST_FAILURE_EXCERPTS = 100;
const ACTION_READING_BYTES = 8 * MIB;
const MOST_NOTICES = 1000;
const MOST_OFFERED_DOWNLOADS = 2000;
const UNSENT_FORM_BYTES = 16 * MIB;
// What keeping a form costs, however little is in it.
const ENTRY_BYTES = 1000;

export type FormAnswer = { response: Response; notice?: string };

/** A runner that holds a claim open. A demand is the text in a job's row. */
export type WaitingRunner = { mayTake: (demand: string) => boolean; wake: (demand: string) => void };

export type OpenShell = {
  id: string;
  jobId: number;
  user: { id: number; name: string };
  request: ShellRequest;
  input: FrameQueue<InputFrame>;
  output: FrameQueue<OutputFrame>;
  /** It is asked for until its runner accepts it, and has ended once the last frame is in `output`. */
  stage: "asked" | "accepted" | "ended";
  openedAt: number;
  /** When each end last made a request, and when a frame last passed. */
  seenAt: { person: number; runner: number; frame: number };
};

export type ProcessState = {
  shells: Map<string, OpenShell>;
  /** Those that have waited longest come first. */
  waitingRunners: Set<WaitingRunner>;
  /** By job id, so that a chunk of a log does not cost reading the one before it. */
  logTails: LruCache<number, LogTail>;
  /** The lines chosen from steps that failed, whose logs no longer change. */
  failureExcerpts: LruCache<string, (LogBlock & { line: number; skipped: number })[]>;
  /**
   * The repositories of which every push is known to have been announced. Git can finish a push after its server has
   * died, or the disk can fill between the two. Pushing again then sends nothing, so it has to set that right by itself.
   */
  repositoriesInStep: Set<number>;
  /** When each fetch or push of a mirror that is under way began, by its repository. */
  mirrorFetches: Map<number, number>;
  mirrorPushes: Map<number, number>;
  traffic: Traffic;
  /** The data folder's parts as last measured, and when that was begun. */
  diskUse?: { at: number; bytesByPart?: Record<string, number> };
  /** When each repository had last been pushed to, as of its last repacking. */
  repackedPushes: Map<number, number | null>;
  /** Forms that are being answered, or lately were, by a digest of who sent what. */
  sentForms: Map<string, { session: string; answer: Promise<FormAnswer> }>;
  /** By session: what the page at `path` is to say about the form that led to it. */
  notices: LruCache<string, { path: string; until: number; receipt: string; notice?: string }>;
  /** Forms whose senders are signing in again. */
  unsentForms: LruCache<string, { json: string; until: number }>;
  /** What the addresses that /api/v3 has redirected to will give. */
  offeredDownloads: LruCache<string, { open: () => Promise<unknown>; until: number }>;
  /** What the importer's report has read in published actions, as JSON by commit. An organisation's repositories share most. */
  actionReadings: LruCache<string, string>;
  /** Those who have a live page open, by what they see. The rooms are the pages' door's own. */
  liveRooms: Map<string, unknown>;
  /** What each room that is about to open will show, by the same key. */
  liveSubjects: Map<string, Promise<unknown>>;
  /** The settings that lead git to our hooks, once the first push has installed them. */
  gitHookSettings?: Record<string, string>;
};

export function newProcessState(): ProcessState {
  return {
    shells: new Map(),
    waitingRunners: new Set(),
    logTails: new LruCache(MOST_LOG_TAILS),
    failureExcerpts: new LruCache(MOST_FAILURE_EXCERPTS),
    repositoriesInStep: new Set(),
    mirrorFetches: new Map(),
    mirrorPushes: new Map(),
    traffic: new Traffic(),
    repackedPushes: new Map(),
    sentForms: new Map(),
    liveRooms: new Map(),
    liveSubjects: new Map(),
    offeredDownloads: new LruCache(MOST_OFFERED_DOWNLOADS),
    actionReadings: new LruCache(ACTION_READING_BYTES, (json) => ENTRY_BYTES + json.length),
    notices: new LruCache(MOST_NOTICES),
    unsentForms: new LruCache(UNSENT_FORM_BYTES, ({ json }) => ENTRY_BYTES + json.length),
  };
}
