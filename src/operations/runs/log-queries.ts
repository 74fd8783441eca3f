// What the log viewer reads as it is scrolled and searched.
import * as v from "valibot";
import { Numeric, Positive } from "../../common/fields.ts";
import { findJob } from "../../engine/records/jobs.ts";
import { findRunById, runPath } from "../../engine/records/runs.ts";
import { readLog, searchLog } from "../../results/log-reader.ts";
import { Name } from "../fields.ts";
import { repositoryQuery } from "../operation.ts";

/** A colour that was set further up than this is forgotten, so that reading any part of a log costs the same. */
const COLOUR_CARRIES_LINES = 1000;
const MOST_MATCHES = 10_000;

/** `skip` counts from the end if it is negative. `before` holds the earlier lines that may have left a colour on. */
export const queryLogLines = repositoryQuery({
  ability: "workflow:logs",
  input: v.object({ job: Positive, skip: v.pipe(Numeric, v.safeInteger()), limit: Positive }),
  read: async ({ app, repository }, { job: id, skip, limit }) => {
    const job = findJob(app.db, repository.id, id);
    const run = findRunById(app.db, repository, job.runId);
    const { lines, total } = await readLog(app, job, skip, limit);
    const skipped = (lines[0]?.line ?? 1) - 1;
    const earlier = Math.min(skipped, COLOUR_CARRIES_LINES);
    const before = earlier > 0 ? (await readLog(app, job, skipped - earlier, earlier)).lines : [];
    const source = { runPath: runPath(repository, run), attempt: job.runAttempt, job: job.id };
    return { source, lines, total, before: before.filter(({ text }) => text.includes("\u001b")) };
  },
});

export const queryLogMatches = repositoryQuery({
  ability: "workflow:logs",
  input: v.object({ job: Positive, q: Name }),
  read: async ({ app, repository }, { job, q }) => {
    const lines: number[] = [];
    for await (const { line, kind } of searchLog(app, findJob(app.db, repository.id, job), q)) {
      if (lines.length === MOST_MATCHES) return { lines, truncated: true };
      if (kind !== "endgroup") lines.push(line);
    }
    return { lines, truncated: false };
  },
});
