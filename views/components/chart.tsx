// Figures and charts, drawn on the server. Sizes are SVG attributes, since the content security policy forbids styles.
import type { ComponentChildren, VNode } from "preact";
import { Plot, type PlotProps } from "./chart-plot.tsx";

export type { Column, Series } from "./chart-plot.tsx";

/** `trendName` says what the line is. */
type ChartProps = PlotProps & { trendName?: string };

export function Chart({ trendName, ...plot }: ChartProps): VNode {
  const { title, series, columns, format, trend } = plot;
  const rows = columns
    .filter(({ values }) => values.some((value) => value !== null))
    .map(({ label, values }) => [label, ...values.map((value) => (value === null ? "–" : format(value)))]);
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
          {trend && <span class="key trend">{trendName}</span>}
        </span>
      </figcaption>
      <Plot {...plot} />
      <details>
        <summary>Values</summary>
        <FigureTable
          label={`${title}: values`}
          headings={["Date", ...series.map(({ name }) => name)]}
          rows={rows.reverse()}
          empty="Nothing was measured."
        />
      </details>
    </figure>
  );
}

export type Figure = { label: string; value: string; note?: ComponentChildren; change?: ComponentChildren };

export function Figures({ figures }: { figures: Figure[] }): VNode {
  return (
    <dl class="figures">
      {figures.map(({ label, value, note, change }) => (
        <div key={label} class="card">
          <dt>{label}</dt>
          <dd>
            {value} {change} {note && <small>{note}</small>}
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
