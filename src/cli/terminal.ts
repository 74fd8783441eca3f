import { styleText } from "node:util";
import { duration } from "../common/time.ts";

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

function usesColour(): boolean {
  return Boolean(process.stdout.isTTY) && !process.env.NO_COLOR;
}

export function paint(style: Style, text: string): string {
  return usesColour() ? styleText(style, text, { validateStream: false }) : text;
}

export function stateLabel(state: string): string {
  const [mark, style] = STATE_MARKS[state] ?? ["○", "gray"];
  return paint(style, `${mark} ${state}`);
}

type Timed = { started_at: string | null; finished_at: string | null };

export function elapsed({ started_at, finished_at }: Timed): string {
  return started_at ? duration((finished_at ? Date.parse(finished_at) : Date.now()) - Date.parse(started_at)) : "";
}

/** Text that someone else wrote, without the control characters by which it could drive the terminal. */
export function harmless(text: string): string {
  return text.replace(/[^\P{Cc}\n\t]/gu, "");
}

/** For a problem that does not stop the command. */
export function warn(message: string): void {
  console.error(harmless(`reviewos: ${message}`));
}

// biome-ignore lint/suspicious/noControlCharactersInRegex: this is how a colour is written
const COLOUR = /(\x1b\[[\d;]*m)/;

/** For a log. On a terminal its colours are kept, and end with it. */
export function harmlessInColour(text: string): string {
  if (!usesColour() || !text) return harmless(Bun.stripANSI(text));
  const parts = text.split(COLOUR).map((part, index) => (index % 2 ? part : harmless(Bun.stripANSI(part))));
  return `${parts.join("")}\x1b[m`;
}

/** One line that each call replaces, on a terminal only. Empty text removes it. */
export function showProgress(text: string): void {
  if (process.stderr.isTTY) process.stderr.write(`\r${harmless(text).slice(0, process.stderr.columns - 1)}\x1b[K`);
}

/** Lines that are drawn again in place, on a terminal only. */
export class LiveLines {
  #drawn = 0;

  constructor(private readonly output: NodeJS.WriteStream = process.stdout) {}

  get isShown(): boolean {
    return Boolean(this.output.isTTY);
  }

  get height(): number {
    return this.output.rows || Infinity;
  }

  /** Empty text removes them. */
  draw(text: string): void {
    if (!this.isShown) return;
    const lines = text ? text.split("\n") : [];
    // Wrapping is off meanwhile, so that each line takes one row and the cursor can find the first again.
    const erase = this.#drawn > 0 ? `\x1b[${this.#drawn}F\x1b[J` : "";
    this.output.write(`${erase}\x1b[?7l${lines.map((line) => `${line}\n`).join("")}\x1b[?7h`);
    this.#drawn = lines.length;
  }
}

export function table(rows: string[][]): string {
  const widthOf = (column: number): number => Math.max(...rows.map((row) => Bun.stringWidth(row[column] ?? "")));
  const widths = rows[0]?.map((_, column) => widthOf(column)) ?? [];
  const pad = (cell: string, column: number, row: string[]): string =>
    column === row.length - 1 ? cell : cell + " ".repeat((widths[column] ?? 0) - Bun.stringWidth(cell));
  return rows.map((row) => row.map(pad).join("  ").trimEnd()).join("\n");
}
