import { type Command, InvalidArgumentError, Option } from "commander";

export function dataOption(): Option {
  return new Option("--data <dir>", "the data folder").env("REVIEWOS_DATA").default("data");
}

/** For an option that may be given more than once. */
export function collect(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

/** For `name=value`, given any number of times. */
export function collectPair(pair: string, earlier: Record<string, string> = {}): Record<string, string> {
  const [, name, value = ""] = /^([^=]+)=(.*)$/s.exec(pair) ?? [];
  if (!name) throw new InvalidArgumentError("It must be written as name=value.");
  return { ...earlier, [name]: value };
}

/** For the end of a command's help. `words` are what follows "reviewos". */
export function example(words: string): string {
  return `\nExample:\n  reviewos ${words}`;
}

export function limitOption(): Option {
  return new Option("-L, --limit <n>", "how many").argParser(wholeNumber).default(30);
}

export function wholeNumber(text: string): number {
  if (!/^[1-9]\d{0,14}$/.test(text)) throw new InvalidArgumentError("It must be a whole number, 1 or more.");
  return Number(text);
}

/** Flags under the names that the settings files use: `--lease-seconds` is `lease_seconds`. */
export function asSettings(options: object): Record<string, unknown> {
  const toSnakeCase = (name: string): string => name.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
  return Object.fromEntries(Object.entries(options).map(([name, value]) => [toSnakeCase(name), value]));
}

/** What `exec` and `ci try` are to run. */
export function addChoosingOptions(command: Command): Command {
  return command
    .option("--event <name>", "the event to run it for (default: push, or else the workflow's first)")
    .option("--payload <file>", "a JSON file to lay over the event's payload")
    .option("--job <id>", "only this job and those that it needs; repeatable", collect)
    .option("--matrix <key=value>", "only the matrix legs that have this value; repeatable", collect)
    .option("--input <name=value>", "an input of workflow_dispatch or workflow_call; repeatable", collect);
}
