// A chart's picture. Text is placed by percentages, outside the stretched bars, so it is the same size on any screen.
import type { VNode } from "preact";
import { labelledColumns, ticksUpTo, type Unit } from "./chart-scale.ts";

export type Tone = "accent" | "success" | "danger" | "warning" | "faint";

export type Series = { name: string; tone: Tone };

/** One value for each series. Null where nothing was measured. `label` is a date, such as 2030-01-31. */
export type Column = { label: string; values: (number | null)[] };

export type PlotProps = {
  title: string;
  series: Series[];
  columns: Column[];
  unit: Unit;
  /** The least difference that `format` shows. */
  finestStep?: number;
  format: (value: number) => string;
  /** Otherwise the series are stacked. Overlaid ones go from the largest to the smallest. */
  isOverlaid?: boolean;
  /** A value for each column, drawn as a line. */
  trend?: (number | null)[];
};

const FEWEST_SLOTS = 7;
const MOST_DATES = 4;
const MONTHS = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];

function shortDate(date: string): string {
  return `${Number(date.slice(8))} ${MONTHS[Number(date.slice(5, 7)) - 1]}`;
}

/** "2m 0s" is marked as "2m". */
function roundTime(text: string): string {
  return text.replace(/ 0[sm]$|\.0(?=s$)/, "");
}

function heightOf(values: Column["values"], isOverlaid?: boolean): number {
  return values.reduce<number>((sum, value) => (isOverlaid ? Math.max(sum, value ?? 0) : sum + (value ?? 0)), 0);
}

export function Plot(props: PlotProps): VNode {
  const { title, columns, unit, format, isOverlaid, trend } = props;
  const heights = columns.map(({ values }) => heightOf(values, isOverlaid));
  const highest = Math.max(0, ...heights);
  const peak = heights.lastIndexOf(highest);
  const ticks = ticksUpTo(highest, unit, props.finestStep);
  const slots = Math.max(columns.length, FEWEST_SLOTS);
  const top = ticks.at(-1) || 1;
  const slotOf = (column: number): number => column + slots - columns.length;
  const across = (column: number): string => `${(((slotOf(column) + 0.5) / slots) * 100).toFixed(2)}%`;
  const isNearAxis = (column: number): boolean => (slotOf(column) + 0.5) / slots < 0.06;
  const down = (value: number): number => Number((100 - (value / top) * 100).toFixed(2));
  const line = trend?.flatMap((value, column) => (value === null ? [] : `${slotOf(column) + 0.5},${down(value)}`));

  const range = `from ${columns[0]?.label} to ${columns.at(-1)?.label}`;
  const summary = highest > 0 ? `The highest is ${format(highest)}, on ${columns[peak]?.label}.` : "All are empty.";
  return (
    <div class="plot">
      <svg role="img" aria-label={`${title}, ${range}. ${summary} The values follow in a table.`}>
        {ticks.map((tick) => [
          <line
            key="line"
            class={tick === 0 ? "axis" : undefined}
            x2="100%"
            y1={`${down(tick)}%`}
            y2={`${down(tick)}%`}
          />,
          <text key="text" class="tick" x="-6" y={`${down(tick)}%`}>
            {tick === 0 ? "0" : roundTime(format(tick))}
          </text>,
        ])}
        {labelledColumns(columns.length, MOST_DATES).map((column) => (
          <text key={column} class="date" x={across(column)} y="100%" dy="16">
            {shortDate(columns[column]?.label ?? "")}
          </text>
        ))}
        {/* biome-ignore lint/a11y/noSvgWithoutTitle: it is a part of the labelled one */}
        <svg viewBox={`0 0 ${slots} 100`} preserveAspectRatio="none">
          {columns.map((column, place) => (
            <Bars key={place} {...props} column={column} slot={slotOf(place)} down={down} />
          ))}
        </svg>
        {line && (
          // biome-ignore lint/a11y/noSvgWithoutTitle: it is a part of the labelled one
          <svg class="trend" viewBox={`0 0 ${slots} 100`} preserveAspectRatio="none">
            <polyline points={line.join(" ")} />
          </svg>
        )}
        {heights.map(
          (height, column) =>
            height > 0 &&
            (column === peak || slots === FEWEST_SLOTS) && (
              <text
                key={column}
                class={column === peak ? "value" : "value lesser"}
                data-near-axis={isNearAxis(column) || undefined}
                x={across(column)}
                y={`${down(height)}%`}
                dy="-4"
              >
                {format(height)}
              </text>
            ),
        )}
      </svg>
    </div>
  );
}

type BarsProps = PlotProps & { column: Column; slot: number; down: (value: number) => number };

function Bars({ series, format, isOverlaid, column: { label, values }, slot, down }: BarsProps): VNode {
  const parts = values.flatMap((value, index) => (value === null ? [] : `${series[index]?.name} ${format(value)}`));
  return (
    <g transform={`translate(${slot} 0)`}>
      <title>{`${label}: ${parts.join(", ") || "nothing"}`}</title>
      <rect class="slot" width="1" height="100" />
      {values.map((value, index) => {
        if (!value) return null;
        const y = down(isOverlaid ? value : heightOf(values.slice(0, index + 1)));
        const height = (100 - down(value)).toFixed(2);
        return <rect key={index} data-tone={series[index]?.tone} x="0.15" width="0.7" y={y} height={height} />;
      })}
    </g>
  );
}
