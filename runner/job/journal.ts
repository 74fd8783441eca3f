import { pause } from "../../src/common/time.ts";
import type { Masker } from "../../src/protocol/masking.ts";
import {
  type Annotation,
  type LogBlock,
  type LogChunk,
  type LogKind,
  MOST_ANNOTATIONS,
  type StepUpdate,
} from "../../src/protocol/messages.ts";

const SEND_DELAY = 100;
const CHUNK_CHARACTERS = 512 * 1024;
const MOST_STEPS_IN_A_CHUNK = 200;
const LONGEST_SENTENCE = 4096;

/** Everything that a job has to tell the server while it runs. It is masked here, before it leaves the machine. */
export class Journal {
  #blocks: LogBlock[] = [];
  #annotations: LogChunk["annotations"] = [];
  readonly #steps = new Map<number, StepUpdate>();
  #unsentCharacters = 0;
  #chunks = 0;
  #annotationCount = 0;
  #sending: Promise<void> | undefined;
  #hurry = new AbortController();

  /** `send` must not reject: a job that cannot be heard is stopped by its owner. */
  constructor(
    readonly masker: Masker,
    private readonly send: (chunk: LogChunk) => Promise<void>,
  ) {}

  /** `lines` is one or more lines, without the last newline. */
  write(step: number, kind: LogKind, lines: string): void {
    const at = Date.now();
    const text = `${this.masker.mask(lines)}\n`;
    const last = this.#blocks.at(-1);
    if (last?.step === step && last.kind === "output" && kind === "output" && last.at === at) last.text += text;
    else this.#blocks.push({ step, at, kind, text });
    this.#unsentCharacters += text.length;
    this.#sendSoon();
  }

  updateStep(step: StepUpdate): void {
    const summary = step.summary && this.masker.mask(step.summary);
    const reason = step.reason && this.sentence(step.reason);
    this.#steps.set(step.number, { ...step, name: this.sentence(step.name), reason, summary });
    this.#sendSoon();
  }

  annotate({ message, title, path, ...place }: Annotation): void {
    if (this.#annotationCount >= MOST_ANNOTATIONS) return;
    const words = {
      message: this.sentence(message),
      title: title && this.sentence(title),
      path: path && this.sentence(path),
    };
    this.#annotations.push({ ...place, ...words, number: this.#annotationCount++ });
    this.#sendSoon();
  }

  /** Masked first, so that the cut cannot leave half a secret. */
  sentence(text: string): string {
    return this.masker.mask(text).slice(0, LONGEST_SENTENCE);
  }

  /** Waits while too much is unsent, so that a slow server slows the job rather than filling the memory. */
  async keepUp(): Promise<void> {
    if (this.#unsentCharacters > 2 * CHUNK_CHARACTERS) await this.flush();
  }

  async flush(): Promise<void> {
    this.#hurry.abort();
    await this.#sending;
    this.#hurry = new AbortController();
  }

  #sendSoon(): void {
    this.#sending ??= this.#sendAll();
  }

  async #sendAll(): Promise<void> {
    do {
      if (this.#unsentCharacters < CHUNK_CHARACTERS) await pause(SEND_DELAY, this.#hurry.signal);
      await this.send(this.#nextChunk());
    } while (this.#blocks.length + this.#steps.size + this.#annotations.length > 0);
    this.#sending = undefined;
  }

  #nextChunk(): LogChunk {
    let taken = 0;
    let characters = 0;
    while (taken < this.#blocks.length && characters < CHUNK_CHARACTERS) {
      characters += this.#blocks[taken++]?.text.length ?? 0;
    }
    this.#unsentCharacters -= characters;
    const blocks = this.#blocks.splice(0, taken);

    // A step is not announced as finished ahead of its last lines.
    const steps: StepUpdate[] = [];
    for (const step of this.#blocks.length === 0 ? this.#steps.values() : []) {
      steps.push(step);
      this.#steps.delete(step.number);
      characters += step.summary?.length ?? 0;
      if (characters > CHUNK_CHARACTERS || steps.length >= MOST_STEPS_IN_A_CHUNK) break;
    }
    return { chunk: this.#chunks++, blocks, steps, annotations: this.#annotations.splice(0) };
  }
}
