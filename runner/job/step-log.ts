import { type Annotation, LARGEST_SUMMARY_BYTES, type LogKind, type StepUpdate } from "../../src/protocol/messages.ts";
import type { Outcome } from "../../src/protocol/states.ts";
import type { Journal } from "./journal.ts";

const MOST_ANNOTATIONS_OF_A_LEVEL = 10;

/** One row of the job's page, with its lines. The steps inside a composite action share their caller's. */
export class StepLog {
  #record: StepUpdate;
  readonly #annotated = { notice: 0, warning: 0, error: 0 };
  readonly #annotations: Annotation[] = [];

  constructor(
    private readonly journal: Journal,
    number: number,
    name: string,
  ) {
    this.#record = { number, name, state: "queued" };
    journal.updateStep(this.#record);
  }

  get name(): string {
    return this.#record.name;
  }

  write(lines: string, kind: LogKind = "output"): void {
    this.journal.write(this.#record.number, kind, lines);
  }

  /** A folded section. */
  group(title: string, lines: string[], kind: LogKind = "output"): void {
    this.write(title, "group");
    if (lines.length > 0) this.write(lines.join("\n"), kind);
    this.write("", "endgroup");
  }

  /** Logs an annotation, and shows it on the run and the diff too. */
  annotate(annotation: Annotation, line: string = annotation.message): void {
    this.write(line, annotation.level);
    if (annotation.message && this.#annotated[annotation.level]++ < MOST_ANNOTATIONS_OF_A_LEVEL) {
      this.#annotations.push(annotation);
      this.journal.annotate(annotation);
    }
  }

  addSummary(markdown: string): void {
    const summary = this.journal.masker.mask([this.#record.summary, markdown].filter(Boolean).join("\n"));
    if (Buffer.byteLength(summary) <= LARGEST_SUMMARY_BYTES) this.#record = { ...this.#record, summary };
    else this.annotate({ level: "error", message: "The step's summary is over the limit of 1 MiB, and is not kept." });
  }

  start(name: string = this.name): void {
    this.#update({ name, state: "running", started_at: Date.now() });
  }

  finish(state: Outcome, reason?: string): void {
    this.#update({ state, reason, finished_at: Date.now() });
  }

  /** Takes on the result of the same step in an earlier attempt, whose job had this id. Its lines stay there. */
  carryOver(earlier: StepLog, jobId: number): void {
    const { name, state, reason, summary, carried_from = jobId } = earlier.#record;
    this.#update({ name, state, reason, summary, carried_from });
    this.#annotations.push(...earlier.#annotations);
    for (const annotation of this.#annotations) this.journal.annotate(annotation);
  }

  #update(changes: Partial<StepUpdate>): void {
    this.#record = { ...this.#record, ...changes };
    this.journal.updateStep(this.#record);
  }
}
