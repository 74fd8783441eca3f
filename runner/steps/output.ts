import { quote } from "../../src/common/words.ts";
import { fromMatch } from "./annotations.ts";
import { parseCommand, type WorkflowCommand } from "./command-syntax.ts";
import { allowsUnsecure, COMMANDS } from "./commands.ts";
import type { MatchReader } from "./matchers.ts";
import type { RunningStep } from "./running-step.ts";

const LONGEST_LINE = 1024 * 1024;

/** Turns a process's output into log lines, and obeys the workflow commands among them. */
export class OutputReader {
  readonly #faults: Error[] = [];
  #unfinished = "";
  /** While commands are stopped, the word that starts them again. */
  #resumeToken: string | undefined;
  #echoes = false;

  readonly #matchers: MatchReader;

  constructor(private readonly step: RunningStep) {
    this.#matchers = step.frame.state.matchers.reader((warning) => step.log.write(warning, "warning"));
  }

  async read(output: AsyncIterable<Uint8Array>): Promise<void> {
    const { journal } = this.step.frame.job;
    const decoder = new TextDecoder();
    for await (const bytes of output) {
      const arrived = decoder.decode(bytes, { stream: true });
      const boundary = arrived.lastIndexOf("\n");
      if (boundary >= 0) this.#takeLines(this.#unfinished + arrived.slice(0, boundary));
      this.#unfinished = (boundary >= 0 ? "" : this.#unfinished) + arrived.slice(boundary + 1);
      if (this.#unfinished.length > LONGEST_LINE) {
        const [safe, undecided] = journal.masker.cut(this.#unfinished);
        this.step.log.write(safe);
        this.#unfinished = undecided;
      }
      await journal.keepUp();
    }
    this.#takeLastLine();
  }

  /** Returns the commands that failed. */
  finish(): Error[] {
    this.#takeLastLine();
    return this.#faults;
  }

  #takeLastLine(): void {
    if (this.#unfinished) this.#takeLines(this.#unfinished);
    this.#unfinished = "";
  }

  #takeLines(lines: string): void {
    const text = lines.replace(/\r(?=\n|$)/g, "");
    // Most output holds no command, and goes to the log without being split.
    const isPlain = this.step.frame.state.matchers.isEmpty && !text.includes("::") && !text.includes("##[");
    if (isPlain) {
      this.step.log.write(text);
      return;
    }
    const each = text.split("\n");
    this.#matchers.expect(each);
    for (const line of each) this.#takeLine(line);
  }

  #takeLine(line: string): void {
    const command = parseCommand(line, (name) => this.#isCommand(name.toLowerCase()));
    if (!command) {
      this.#takeText(line);
      return;
    }
    if (this.#echoes && command.name !== "add-mask") this.step.log.write(line);
    try {
      this.#obey({ ...command, name: command.name.toLowerCase() });
    } catch (error) {
      if (this.#faults.length < 10) this.#faults.push(error as Error);
    }
  }

  #takeText(line: string): void {
    const { frame, log } = this.step;
    const match = this.#matchers.read(line);
    const annotation = match && fromMatch(frame.job, match);
    if (annotation) log.annotate(annotation, line);
    else log.write(line);
  }

  #isCommand(name: string): boolean {
    if (this.#resumeToken !== undefined) return name === this.#resumeToken;
    return Object.hasOwn(COMMANDS, name) || name === "stop-commands" || name === "echo";
  }

  #obey(command: WorkflowCommand): void {
    if (this.#resumeToken !== undefined) this.#resumeToken = undefined;
    else if (command.name === "stop-commands") this.#stopCommands(command.data);
    else if (command.name === "echo") this.#setEcho(command.data.trim().toLowerCase());
    else COMMANDS[command.name]?.(this.step, command);
  }

  #stopCommands(token: string): void {
    const isGuessable = !token || token.toLowerCase() === "pause-logging" || this.#isCommand(token.toLowerCase());
    if (isGuessable && !allowsUnsecure(this.step, "ACTIONS_ALLOW_UNSECURE_STOPCOMMAND_TOKENS")) {
      throw new Error(`${quote(token)} cannot end stop-commands. Use a random word.`);
    }
    if (token.length > 6) this.step.frame.job.journal.masker.add(token);
    this.#resumeToken = token.toLowerCase();
  }

  #setEcho(setting: string): void {
    if (setting !== "on" && setting !== "off") {
      throw new Error(`The echo command takes on or off, not ${quote(setting)}.`);
    }
    this.#echoes = setting === "on";
  }
}
