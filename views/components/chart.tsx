// Figures and charts, drawn on the server. Sizes are SVG attributes, since the content security policy forbids styles.
import type { ComponentChildren, VNode } from "preact";

export type Tone = "accent" | "success" | "danger" | "warning" | "faint";

export type Series = { name: string; tone: Tone };

/** One value for each series. Null where nothing was measured. */
export type Column = { label: string; values: (number | null)[] };

type ChartProps = {
  title: string;
  series: Series[];
  columns: Column[];
  format: (value: number) => string;
  /** Otherwise the series are stacked. Overlaid ones go from the largest to the smallest. */
  isOverlaid?: boolean;
};

const FEWEST_SLOTS = 14;

export function Chart({ title, series, columns, format, isOverlaid }: ChartProps): VNode {
  const heightOf = (values: Column["values"]): number => {
    return values.reduce<number>((sum, value) => (isOverlaid ? Math.max(sum, value ?? 0) : sum + (value ?? 0)), 0);
  };
  const highest = Math.max(0, ...columns.map(({ values }) => heightOf(values)));
  const scale = 100 / (highest || 1);
  const describe = ({ label, values }: Column): string => {
    const parts = values.flatMap((value, index) => (value === null ? [] : `${series[index]?.name} ${format(value)}`));
    return `${label}: ${parts.join(", ") || "nothing"}`;
  };
  const slots = Math.max(columns.length, FEWEST_SLOTS);
  return (
    <figure class="card chart">
      <figcaption class="heading">
        <h2>{title}</h2>
        <span class="meta">
          {series.length > 1 &&
            series.map(({ name, tone }) => (
              <span key={name} class="key" data-tone={tone}>
                {name}
              </span>
            ))}
        </span>
      </figcaption>
      <small>{format(highest)}</small>
      <svg
        viewBox={`0 0 ${slots} 100`}
        preserveAspectRatio="none"
        role="img"
        aria-label={`${title}. ${columns.map(describe).join(". ")}`}
      >
        {columns.map((column, place) => (
          <g key={place} transform={`translate(${place + slots - columns.length} 0)`}>
            <title>{describe(column)}</title>
            <rect class="slot" width="1" height="100" />
            {column.values.map((value, index) => {
              const top = isOverlaid ? (value ?? 0) : heightOf(column.values.slice(0, index + 1));
              const [y, height] = [100 - top * scale, (value ?? 0) * scale].map((size) => size.toFixed(1));
              return value ? (
                <rect key={index} data-tone={series[index]?.tone} x="0.15" width="0.7" y={y} height={height} />
              ) : null;
            })}
          </g>
        ))}
      </svg>
      <div class="heading">
        <small>{columns[0]?.label}</small>
        <small>{columns.at(-1)?.label}</small>
      </div>
    </figure>
  );
}

export type Figure = { label: string; value: string; note?: ComponentChildren };

export function Figures({ figures }: { figures: Figure[] }): VNode {
  return (
    <dl class="figures">
      {figures.map(({ label, value, note }) => (
        <div key={label} class="card">
          <dt>{label}</dt>
          <dd>
            {value} {note && <small>{note}</small>}
          </dd>
        </div>
      ))}
    </dl>
  );
}

type TableProps = { label: string; headings: string[]; rows: ComponentChildren[][]; empty: string };

/** The first column names a thing, and the rest are figures about it. */
export function FigureTable({ label, headings, rows, empty }: TableProps): VNode {
  if (rows.length === 0) return <p class="muted figure-note">{empty}</p>;
  return (
    // On a narrow screen it scrolls, which a keyboard has to be able to do.
    <section class="figure-scroll" aria-label={label} tabindex={0}>
      <table class="figure-table">
        <thead>
          <tr>
            {headings.map((heading) => (
              <th key={heading}>{heading}</th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((cells, row) => (
            <tr key={row}>
              {cells.map((cell, column) => (
                <td key={column}>{cell}</td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </section>
  );
}

/** A share from 0 to 1. It never rounds to all or nothing unless it is. */
export function percent(share: number | null): string {
  if (share === null || Number.isNaN(share)) return "–";
  if (share > 0 && share < 0.001) return "<0.1%";
  return `${Math.floor(share * 1000 + 1e-9) / 10}%`;
}
