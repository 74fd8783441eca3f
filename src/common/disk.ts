import { messageOf } from "./refusal.ts";

/** As the system, SQLite and git each put it. */
export function isDiskFull(error: unknown): boolean {
  return /no space left on device|disk is full|disk quota exceeded/i.test(messageOf(error));
}
