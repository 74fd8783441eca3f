import { styleText } from "node:util";
import { duration } from "../common/words.ts";

type Style = Parameters<typeof styleText>[0];

const STATE_MARKS: Record<string, [mark: string, style: Style]> = {
  succeeded: ["✓", "green"],
  failed: ["✗", "red"],
  running: ["●", "yellow"],
  cancelling: ["●", "yellow"],
  waiting: ["‖", "magenta"],
  paused: ["‖", "magenta"],
  cancelled: ["⊘", "gray"],
  skipped: ["-", "gray"],
};

export function usesColour(): boolean {
  return Boolean(process.stdout.isTTY) && !process.env.NO_COLOR;
}

export function paint(style: Style, text: string): string {
  return usesColour() ? styleText(style, text, { validateStream: false }) : text;
}

export function stateLabel(state: string): string {
  const [mark, style] = STATE_MARKS[state] ?? ["○", "gray"];
  return paint(style, `${mark} ${state}`);
}

export function elapsed({
  started_at,
  finished_at,
}: {
  started_at: string | null;
  finished_at: string | null;
}): string {
  return started_at ? duration((finished_at ? Date.parse(finished_at) : Date.now()) - Date.parse(started_at)) : "";
}

/** Text that someone else wrote, without the control characters by which it could drive the terminal. */
export function harmless(text: string): string {
  return text.replace(/[^\P{Cc}\n\t]/gu, "");
}

export function table(rows: string[][]): string {
  const widthOf = (column: number): number => Math.max(...rows.map((row) => Bun.stringWidth(row[column] ?? "")));
  const widths = rows[0]?.map((_, column) => widthOf(column)) ?? [];
  const pad = (cell: string, column: number): string =>
    cell + " ".repeat((widths[column] ?? 0) - Bun.stringWidth(cell));
  return rows.map((row) => row.map(pad).join("  ").trimEnd()).join("\n");
}
