import type { ComponentChildren, VNode } from "preact";
import { percent } from "../../src/common/words.ts";
import type { JobFigures, Report } from "../../src/insight/shapes.ts";
import { Card } from "../components/blocks.tsx";
import { FigureTable } from "../components/chart.tsx";
import { amount, time } from "./summary.tsx";

const MOST_FAILURES_SHOWN = 10;

type TableProps = { title: string; headings: string[]; rows: ComponentChildren[][]; empty?: string };

function Table({ title, headings, rows, empty = "Nothing in this window." }: TableProps): VNode {
  return (
    <Card title={title}>
      <FigureTable label={title} headings={headings} rows={rows} empty={empty} />
    </Card>
  );
}

export function RunsTable({
  noun,
  rows,
}: {
  noun: string;
  rows: (Report["total"] & { name: string; href: string })[];
}): VNode {
  const cells = rows.map((row) => [
    <a key={row.href} href={row.href}>
      {row.name}
    </a>,
    amount(row.runs),
    percent(row.success_rate),
    percent(row.retry_rate),
    time(row.duration_p50_ms),
    time(row.duration_p95_ms),
    amount(row.minutes),
  ]);
  const headings = [noun, "Runs", "Passed", "Retried", "Median", "p95", "Minutes"];
  return <Table title={`By ${noun.toLowerCase()}`} headings={headings} rows={cells} />;
}

export function FailuresTable({
  failures,
  namesRepository,
}: Pick<Report, "failures"> & { namesRepository?: boolean }): VNode {
  const rows = failures.slice(0, MOST_FAILURES_SHOWN).map(({ repository, workflow, job, step, failures: times }) => [
    <>
      {step}
      <div class="meta">{[namesRepository && repository, workflow, job].filter(Boolean).join(" › ")}</div>
    </>,
    amount(times),
  ]);
  return <Table title="Where jobs fail" headings={["Step", "Failures"]} rows={rows} empty="No job failed." />;
}

function queueName({ pool, queue }: { pool: string | null; queue: string | null }): string {
  return pool === null ? "Runners in no queue" : `${pool} › ${queue}`;
}

/** A pool has a row of its own where it has more than one queue. */
export function WaitsTable({ report: { pools, queues } }: { report: Report }): VNode {
  const row = (name: string, { jobs, wait_p50_ms, wait_p95_ms, minutes }: JobFigures): string[] => {
    return [name, amount(jobs), time(wait_p50_ms), time(wait_p95_ms), amount(minutes)];
  };
  const rows = pools.flatMap((pool) => {
    const own = queues.filter((queue) => queue.pool === pool.pool).map((queue) => row(queueName(queue), queue));
    return own.length > 1 ? [row(`${pool.pool}, all queues`, pool), ...own] : own;
  });
  return (
    <Table title="Waits for a runner" headings={["Pool and queue", "Jobs", "Median", "p95", "Minutes"]} rows={rows} />
  );
}

export function UtilisationTable({ rows }: { rows: Report["utilisation"] }): VNode {
  const cells = rows.map((row) => [
    queueName(row),
    amount(row.busy_minutes),
    amount(row.idle_minutes),
    percent(row.share),
  ]);
  const headings = ["Pool and queue", "Busy minutes", "Idle minutes", "Used"];
  return <Table title="Runner utilisation" headings={headings} rows={cells} empty="No runner was connected." />;
}
