// The requests that this process has answered, and how long they took.
import { SECOND } from "../common/time.ts";
import { Stalls } from "./stalls.ts";

/** `held` is for those that wait on purpose, such as a runner's claim. Their times say nothing of the server's speed. */
export const DOORS = ["pages", "api", "github", "git", "runners", "toolkit", "held"] as const;
export type Door = (typeof DOORS)[number];

export const STATUS_CLASSES = ["2xx", "3xx", "4xx", "5xx"];

/** Upper bounds, in seconds. */
export const DURATION_BOUNDS: number[] = [
  0.005,
  0.01,
  0.025,
  0.05,
  0.1,
  0.25,
  0.5,
  1,
  2.5,
  10,
  Number.POSITIVE_INFINITY,
];

type Tally = { byStatus: number[]; byDuration: number[]; seconds: number };

export class Traffic {
  readonly stalls = new Stalls();
  readonly #tallies = new Map<Door, Tally>();

  of(door: Door): Tally {
    return this.#tallies.getOrInsertComputed(door, () => {
      return { byStatus: STATUS_CLASSES.map(() => 0), byDuration: DURATION_BOUNDS.map(() => 0), seconds: 0 };
    });
  }

  record(door: Door, status: number, milliseconds: number): void {
    const tally = this.of(door);
    const seconds = milliseconds / SECOND;
    const statusIndex = Math.floor(status / 100) - 2;
    const durationIndex = DURATION_BOUNDS.findIndex((bound) => seconds <= bound);
    tally.byStatus[statusIndex] = (tally.byStatus[statusIndex] ?? 0) + 1;
    tally.byDuration[durationIndex] = (tally.byDuration[durationIndex] ?? 0) + 1;
    tally.seconds += seconds;
  }
}
