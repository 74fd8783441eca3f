import { kindOf } from "./schema/extensions.ts";

type WrittenJob = { needs?: unknown; reviewos?: unknown };

/**
 * The `needs` that barriers add. A barrier needs the barrier before it and every job between the two. Any other job
 * needs the last barrier above it, unless it names needs of its own.
 */
export function impliedNeeds(jobs: Record<string, unknown>): Map<string, string[]> {
  const implied = new Map<string, string[]>();
  let barrier: string[] = [];
  let stage: string[] = [];
  for (const [key, value] of Object.entries(jobs)) {
    const job: WrittenJob = Object(value);
    if (kindOf(job) === "wait") {
      implied.set(key, [...barrier, ...stage]);
      barrier = [key];
      stage = [];
    } else {
      if ([job.needs ?? []].flat().length === 0) implied.set(key, barrier);
      stage.push(key);
    }
  }
  return implied;
}
