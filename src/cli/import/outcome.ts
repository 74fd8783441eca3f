// What an import did and did not do, gathered as it goes and then put in words.
import { messageOf } from "../../common/refusal.ts";
import { count } from "../../common/words.ts";
import { emptyReceipt, type Receipt } from "../../imports/github/records.ts";
import type { Listener } from "../../imports/github/source/api.ts";
import { harmless, paint } from "../terminal.ts";
import type { Progress } from "./progress.ts";

const MOST_LINES_SHOWN = 50;
const COUNTED = ["added", "changed", "removed"] as const;

export class Outcome implements Listener {
  /** `failures` are what a later import will try again. */
  readonly data: Receipt & { failures: string[] } = { ...emptyReceipt(), failures: [] };
  readonly #said = new Set<string>();

  constructor(readonly progress: Progress) {}

  add<Reply extends Receipt>(reply: Reply): Reply {
    for (const list of COUNTED) {
      const counts = this.data[list];
      for (const [kind, amount] of Object.entries(reply[list])) counts[kind] = (counts[kind] ?? 0) + amount;
    }
    this.data.notes.push(...reply.notes);
    for (const line of reply.conflicts) if (this.#isNew(line)) this.data.conflicts.push(line);
    return reply;
  }

  readonly note = (line: string): void => {
    this.data.notes.push(line);
  };

  say(line: string): void {
    this.progress.say(line);
  }

  leftOut(line: string): void {
    this.fail(line);
  }

  /** The refs and long lists can be read twice in one run. */
  #isNew(line: string): boolean {
    const isNew = !this.#said.has(line);
    this.#said.add(line);
    return isNew;
  }

  fail(line: string): void {
    if (this.#isNew(line) && this.data.failures.push(line) <= MOST_LINES_SHOWN) this.say(line);
  }

  /** Undefined if the work failed. */
  async attempt<Result>(what: string, work: () => Promise<Result>): Promise<Result | undefined> {
    try {
      return await work();
    } catch (error) {
      this.fail(`${what}: ${messageOf(error)}`);
      return undefined;
    }
  }

  /** Notes are never cut short: one may hold the only copy of a webhook's secret. */
  describe(): string {
    const { notes, conflicts, failures } = this.data;
    return [
      section("About the move", notes),
      section("Changed on both sides, and kept as they are here", shortened(conflicts)),
      section("Did not come", shortened(failures)),
    ]
      .filter(Boolean)
      .join("\n");
  }

  summarise(place: string): string {
    const [added, changed, removed] = COUNTED.map((list) => {
      return Object.entries(this.data[list])
        .map(([kind, amount]) => count(amount, kind))
        .join(", ");
    });
    const sentences = [changed && `Brought up to date: ${changed}.`, removed && `Removed: ${removed}.`];
    return [`Added to ${place}: ${added || "nothing new"}.`, ...sentences].filter(Boolean).join(" ");
  }
}

function shortened(lines: string[]): string[] {
  const others = lines.length - MOST_LINES_SHOWN;
  return others > 0 ? [...lines.slice(0, MOST_LINES_SHOWN), `and ${others} more, which --json lists`] : lines;
}

function section(heading: string, lines: string[]): string {
  return lines.length > 0 ? `${paint("bold", heading)}\n${lines.map((line) => `  ${harmless(line)}\n`).join("")}` : "";
}

/** Has the command fail, after its report, if anything is left for another try. */
export function concludeAll(outcomes: Outcome[]): void {
  const failures = outcomes.flatMap(({ data }) => data.failures).length;
  if (failures === 0) return;
  process.stderr.write(
    `${count(failures, "thing")} did not come. Run this again to carry on: nothing has been lost.\n`,
  );
  process.exitCode = 1;
}
