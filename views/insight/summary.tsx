import type { VNode } from "preact";
import { duration } from "../../src/common/time.ts";
import { count, percent } from "../../src/common/words.ts";
import type { Report } from "../../src/insight/shapes.ts";
import { Chart, type Column, type Figure, Figures, type Series } from "../components/chart.tsx";
import { movingAverage } from "../components/chart-scale.ts";
import { Change } from "./change.tsx";

export function amount(value: number): string {
  return value.toLocaleString("en-GB", { maximumFractionDigits: value < 10 ? 1 : 0 });
}

export function time(milliseconds: number | null): string {
  return milliseconds === null ? "–" : duration(milliseconds);
}

export function Headlines({ report: { total, previous, days } }: { report: Report }): VNode {
  const hasPast = previous.runs > 0;
  const change = (name: keyof Report["total"], better?: "up" | "down"): VNode | undefined => {
    const [now, before] = [total[name], previous[name]];
    if (!hasPast || now === null || before === null) return undefined;
    return <Change now={now} before={before} better={better} isRate={name === "success_rate"} />;
  };
  const figures: Figure[] = [
    {
      label: "Runs",
      value: amount(total.runs),
      note: `${percent(total.retry_rate)} were retried`,
      change: change("runs"),
    },
    {
      label: "Success rate",
      value: percent(total.success_rate),
      note: `${amount(total.failed)} failed`,
      change: change("success_rate", "up"),
    },
    {
      label: "Failed by flaky tests",
      value: amount(total.failed_by_flaky_tests),
      note: "with no other failure",
      change: change("failed_by_flaky_tests", "down"),
    },
    {
      label: "Median duration",
      value: time(total.duration_p50_ms),
      note: `p95 ${time(total.duration_p95_ms)}`,
      change: change("duration_p50_ms", "down"),
    },
    {
      label: "Median wait",
      value: time(total.wait_p50_ms),
      note: `p95 ${time(total.wait_p95_ms)}`,
      change: change("wait_p50_ms", "down"),
    },
  ];
  if (total.jobs_reused > 0) {
    const note = `by reusing ${count(total.jobs_reused, "job")}`;
    figures.push({
      label: "Minutes saved",
      value: amount(total.minutes_saved),
      note,
      change: change("minutes_saved", "up"),
    });
  }
  const before = days.length === 1 ? "yesterday" : `the ${days.length} days before`;
  return (
    <>
      <Figures figures={figures} />
      <small>
        {hasPast
          ? `Changes are against ${before}.`
          : `There is nothing to compare with: no run ended ${days.length === 1 ? "" : "in "}${before}.`}
      </small>
    </>
  );
}

const OUTCOMES: Series[] = [
  { name: "failed", tone: "danger" },
  { name: "succeeded", tone: "success" },
  { name: "cancelled", tone: "faint" },
];

const PERCENTILES: Series[] = [
  { name: "p95", tone: "faint" },
  { name: "median", tone: "accent" },
];

const AVERAGED_DAYS = 7;

export function Trends({ days }: Pick<Report, "days">): VNode {
  type Name = keyof Report["total"];
  const columns = (...names: Name[]): Column[] => {
    return days.map((day) => ({ label: day.day, values: names.map((name) => day[name]) }));
  };
  const trendOf = (name: Name): { trend?: (number | null)[]; trendName?: string } => {
    if (days.length < 2 * AVERAGED_DAYS) return {};
    const trend = movingAverage(
      days.map((day) => day[name]),
      AVERAGED_DAYS,
    );
    return { trend, trendName: `${AVERAGED_DAYS}-day average` };
  };
  const times = { series: PERCENTILES, unit: "milliseconds", finestStep: 100, format: time, isOverlaid: true } as const;
  return (
    <div class="halves">
      <Chart
        title="Runs"
        series={OUTCOMES}
        columns={columns("failed", "succeeded", "cancelled")}
        unit="number"
        finestStep={1}
        format={amount}
        {...trendOf("runs")}
      />
      <Chart
        title="Duration"
        columns={columns("duration_p95_ms", "duration_p50_ms")}
        {...times}
        {...trendOf("duration_p50_ms")}
      />
      <Chart
        title="Wait for a runner"
        columns={columns("wait_p95_ms", "wait_p50_ms")}
        {...times}
        {...trendOf("wait_p50_ms")}
      />
      <Chart
        title="Runner minutes"
        series={[{ name: "minutes", tone: "accent" }]}
        columns={columns("minutes")}
        unit="number"
        finestStep={0.1}
        format={amount}
        {...trendOf("minutes")}
      />
    </div>
  );
}
