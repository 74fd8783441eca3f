// A job's log outside the run's page: whole, in parts as it is scrolled, and as it grows.
import { renderToString } from "preact-render-to-string";
import * as v from "valibot";
import { LogBlock } from "../../../../views/runs/log.tsx";
import { Positive, Whole } from "../../../common/fields.ts";
import { validate } from "../../../common/validate.ts";
import type { Download } from "../../../operations/files.ts";
import { queryLogLines, queryLogMatches } from "../../../operations/runs/log-queries.ts";
import { readJobLog } from "../../../operations/runs/logs.ts";
import { downloadResponse, scriptData } from "../../http/responses.ts";
import type { RepositoryPageContext } from "../context.ts";
import { type LogFeed, type Page, repositoryPage } from "../page.ts";

const MOST_LINES_FETCHED = 1000;
// Nobody reads faster than this. What is passed over is fetched by whoever scrolls to it.
const MOST_LINES_SENT = 500;

const Range = v.object({ step: Whole, first: Positive, last: Positive });

export const LOG_PAGES: Page[] = [
  repositoryPage({
    path: "/job/:job/log",
    ability: "workflow:logs",
    render: async ({ call }) => downloadResponse((await call(readJobLog)) as Download),
  }),

  repositoryPage({
    path: "/job/:job/lines",
    ability: "workflow:logs",
    render: async ({ call, query }) => {
      const { step, first, last } = validate(Range, query);
      const limit = Math.min(last - first + 1, MOST_LINES_FETCHED);
      const log = await call(queryLogLines, { skip: first - 1, limit });
      return <LogBlock log={log} step={step} first={first} last={log.lines.at(-1)?.line ?? last} />;
    },
  }),

  repositoryPage({
    path: "/job/:job/matches",
    ability: "workflow:logs",
    render: async ({ call, query }) => scriptData(await call(queryLogMatches, { q: query.q })),
  }),
];

/** The lines that the address's job prints from now on. */
export async function logFeed(opening: RepositoryPageContext): Promise<LogFeed<RepositoryPageContext> | undefined> {
  const { job } = opening.query;
  if (job === undefined) return undefined;
  const end = await opening.call(queryLogLines, { job, skip: -1, limit: 1 });
  let sent = end.total;
  return {
    topic: `log:${end.source.job}`,
    async next({ call }) {
      let log = await call(queryLogLines, { job, skip: sent, limit: MOST_LINES_SENT });
      if (log.total - sent > MOST_LINES_SENT) {
        log = await call(queryLogLines, { job, skip: -MOST_LINES_SENT, limit: MOST_LINES_SENT });
      }
      sent = log.lines.at(-1)?.line ?? sent;
      const steps = [...new Set(log.lines.map(({ step }) => step))];
      return steps.map((step) => renderToString(<LogBlock log={log} step={step} />)).join("") || undefined;
    },
  };
}
