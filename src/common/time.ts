export const SECOND = 1000;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

export function isoTime(time: number): string;
export function isoTime(time: number | null): string | null;
export function isoTime(time: number | null): string | null {
  return time === null ? null : new Date(time).toISOString();
}

/** `2026-03-14`, in UTC. */
export function isoDate(time: number): string {
  return isoTime(time).slice(0, 10);
}

// A timer set for longer than this fires at once.
const LONGEST_TIMER = 2 ** 31 - 1;

/** Resolves after the delay, or as soon as the signal fires. */
export function pause(milliseconds: number, signal: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    if (signal.aborted) return resolve();
    const done = (): void => {
      clearTimeout(timer);
      signal.removeEventListener("abort", done);
      resolve();
    };
    const timer = setTimeout(done, Math.min(Math.max(milliseconds, 0), LONGEST_TIMER));
    signal.addEventListener("abort", done);
  });
}

/** Waits for the work to end either way, but no longer than the limit, and says whether it did. */
export function endsWithin(milliseconds: number, work: Promise<unknown>): Promise<boolean> {
  return new Promise((resolve) => {
    const timer = setTimeout(resolve, milliseconds, false);
    const ended = (): void => {
      clearTimeout(timer);
      resolve(true);
    };
    work.then(ended, ended);
  });
}

export function afterMinutes(minutes: number, action: () => void): ReturnType<typeof setTimeout> {
  return setTimeout(action, Math.min(minutes * MINUTE, LONGEST_TIMER));
}

const AWAKE_TIMEOUT_TICKS = 100;

/** As `AbortSignal.timeout`, but a pause of this process, however long, counts for only a hundredth of the limit. */
export function awakeTimeout(milliseconds: number): Disposable & { signal: AbortSignal } {
  const timeout = new AbortController();
  let ticks = 0;
  const timer = setInterval(() => {
    if (++ticks >= AWAKE_TIMEOUT_TICKS) timeout.abort(new DOMException("The operation timed out.", "TimeoutError"));
  }, milliseconds / AWAKE_TIMEOUT_TICKS);
  return { signal: timeout.signal, [Symbol.dispose]: () => clearInterval(timer) };
}

/** For work that nothing interrupts. */
export const NEVER: AbortSignal = new AbortController().signal;

export function duration(milliseconds: number): string {
  const seconds = Math.round(milliseconds / 1000);
  if (milliseconds < 9950) return `${(Math.max(milliseconds, 0) / 1000).toFixed(1)}s`;
  if (seconds < 60) return `${seconds}s`;
  const minutes = Math.floor(seconds / 60);
  if (minutes < 60) return `${minutes}m ${seconds % 60}s`;
  return `${Math.floor(minutes / 60)}h ${minutes % 60}m`;
}

const UNITS = [
  { name: "day", length: DAY },
  { name: "hour", length: HOUR },
  { name: "minute", length: MINUTE },
];

function relative(distance: number): string {
  const unit = UNITS.find(({ length }) => Math.abs(distance) >= length);
  if (!unit) return distance > 0 ? "in a moment" : "just now";
  const amount = Math.round(Math.abs(distance) / unit.length);
  const span = `${amount} ${unit.name}${amount === 1 ? "" : "s"}`;
  return distance > 0 ? `in ${span}` : `${span} ago`;
}

/** "5 minutes ago" or "in 2 days", and the date once it is further off than a month or two. */
export function whenText(time: string, now: number): string {
  const distance = Date.parse(time) - now;
  return Math.abs(distance) > 60 * DAY ? time.slice(0, 10) : relative(distance);
}
