// The time of day can be set, and a process can be paused. This notices both, so that timers can be moved to match.
import { DAY, SECOND } from "../common/time.ts";

/**
 * Three measures of time. `elapsed` is never set, and `awake` also stands still while the process does. Only `wall` is a
 * date.
 */
export type Readings = { wall: number; elapsed: number; awake: number };

/**
 * `missed` is how far the date moved without the server. `stepped` is the part of that in which no time passed, because
 * the clock was set. Both are negative if it was set back. A machine's sleep cannot be told from a step.
 */
export type Lapse = { missed: number; stepped: number };

/** A server looks at its clock this often, so a much longer gap means that it was not running. */
export const CLOCK_CHECK_INTERVAL: number = SECOND / 4;
const LONGEST_AWAKE_GAP = 2 * CLOCK_CHECK_INTERVAL;
const SMALLEST_LAPSE = SECOND / 2;

// After a step forward, the date is doubted for this part of the step: an hour after a night's sleep, and a day at most.
const PART_DOUBTED = 1 / 8;

export function systemReadings(): () => Readings {
  let elapsed = performance.now();
  let awake = 0;
  return () => {
    const previous = elapsed;
    elapsed = performance.now();
    awake += Math.min(Math.max(elapsed - previous, 0), LONGEST_AWAKE_GAP);
    return { wall: Date.now(), elapsed, awake };
  };
}

export class Clock {
  /** As of the last lapse, so that small ones add up. */
  #reckoned: Readings;
  #checked: Readings;
  #doubtedUntil = Number.NEGATIVE_INFINITY;
  #makeUpFor?: (lapse: Lapse) => void;
  #isMakingUp = false;

  constructor(private readonly read: () => Readings) {
    this.#reckoned = this.#checked = read();
  }

  now(): number {
    return this.read().wall;
  }

  /** The time of the last check, by which every lapse has been made up for. */
  get checkedAt(): number {
    return this.#checked.wall;
  }

  /** Whether the date has leapt so lately that nothing should be deleted for its age. */
  get isDoubted(): boolean {
    return this.#checked.awake < this.#doubtedUntil;
  }

  /** If the listener throws, it is told of the same lapse at the next check. */
  watch(makeUpFor: (lapse: Lapse) => void): void {
    this.#reckoned = this.read();
    this.#makeUpFor = makeUpFor;
  }

  check(): void {
    if (this.#isMakingUp) return;
    this.#checked = this.read();
    const { wall, elapsed, awake } = this.#checked;
    const moved = wall - this.#reckoned.wall;
    const missed = Math.round(moved - (awake - this.#reckoned.awake));
    const unexplained = Math.round(moved - (elapsed - this.#reckoned.elapsed));
    const stepped = Math.abs(unexplained) < SMALLEST_LAPSE ? 0 : unexplained;
    if (Math.abs(missed) < SMALLEST_LAPSE && stepped === 0) return;

    this.#isMakingUp = true;
    try {
      this.#makeUpFor?.({ missed, stepped });
    } finally {
      this.#isMakingUp = false;
    }
    this.#reckoned = this.#checked;
    this.#doubtedUntil = Math.max(this.#doubtedUntil, awake + Math.min(stepped * PART_DOUBTED, DAY));
  }
}
