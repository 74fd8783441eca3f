import type { VNode } from "preact";
import { duration } from "../../src/common/time.ts";
import type { Report } from "../../src/insight/shapes.ts";
import { Chart, type Column, Figures, percent, type Series } from "../components/chart.tsx";

export function amount(value: number): string {
  return value.toLocaleString("en-GB", { maximumFractionDigits: value < 10 ? 1 : 0 });
}

export function time(milliseconds: number | null): string {
  return milliseconds === null ? "–" : duration(milliseconds);
}

export function Headlines({ total }: Pick<Report, "total">): VNode {
  const figures = [
    { label: "Runs", value: amount(total.runs), note: `${percent(total.retry_rate)} were retried` },
    { label: "Success rate", value: percent(total.success_rate), note: `${amount(total.failed)} failed` },
    { label: "Failed by flaky tests", value: amount(total.failed_by_flaky_tests), note: "and nothing else" },
    { label: "Median duration", value: time(total.duration_p50_ms), note: `p95 ${time(total.duration_p95_ms)}` },
    { label: "Median wait", value: time(total.wait_p50_ms), note: `p95 ${time(total.wait_p95_ms)}` },
  ];
  return <Figures figures={figures} />;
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

export function Trends({ days }: Pick<Report, "days">): VNode {
  const columns = (...names: (keyof Report["total"])[]): Column[] => {
    return days.map((day) => ({ label: day.day, values: names.map((name) => day[name]) }));
  };
  return (
    <div class="halves">
      <Chart title="Runs" series={OUTCOMES} columns={columns("failed", "succeeded", "cancelled")} format={amount} />
      <Chart
        title="Duration"
        series={PERCENTILES}
        columns={columns("duration_p95_ms", "duration_p50_ms")}
        format={time}
        isOverlaid
      />
      <Chart
        title="Wait for a runner"
        series={PERCENTILES}
        columns={columns("wait_p95_ms", "wait_p50_ms")}
        format={time}
        isOverlaid
      />
      <Chart
        title="Runner minutes"
        series={[{ name: "minutes", tone: "accent" }]}
        columns={columns("minutes")}
        format={amount}
      />
    </div>
  );
}
