import type { App } from "../../store/app.ts";
import { unlessBackingUp } from "../../store/folder-lock.ts";

/**
 * Timers are rows, so a sweep only looks for the ones that are due, and a restart loses none.
 * A slow one should give up when `stopping` fires.
 */
export type Sweep = {
  name: string;
  every: number;
  run: (app: App, stopping?: AbortSignal) => unknown;
  /** A pass starts even while earlier ones go on. It has to keep out of their way itself. */
  overlaps?: true;
};

export type Stop = () => Promise<void>;

/** What one subject does without being asked: on an event, on a timer, or at the start. */
export type BackgroundWork = {
  /** Connects outbox events to what acts on them. This is how lower folders reach higher ones. */
  subscribe?: (app: App) => void;
  sweeps?: Sweep[];
  /** Runs as the server starts. If it starts something that lasts, it returns what stops that. */
  start?: (app: App) => Stop | undefined | Promise<Stop>;
};

/** For a sweep that deletes what is old. A clock that is briefly a year ahead would have it delete everything. */
export function byAge(run: Sweep["run"]): Sweep["run"] {
  return (app, stopping) => (app.clock.isDoubted ? undefined : run(app, stopping));
}

/** For a sweep that removes old files, which a backup that is under way may still have to read. */
export function betweenBackups(run: (app: App, stopping?: AbortSignal) => Promise<void>): Sweep["run"] {
  return byAge((app, stopping) => unlessBackingUp(app.folder, () => run(app, stopping)));
}
