// A command's result, for a person or for a script.
import { Option } from "commander";

/** `data` is what --json prints, and `text` what a person reads. */
export type Printed = { data: unknown; text: string };

export type JsonOption = { json?: boolean };

export function jsonOption(): Option {
  return new Option("--json", "print JSON");
}

export function print({ data, text }: Printed, { json }: JsonOption): void {
  if (json) printJson(data);
  else console.log(text);
}

export function printJson(data: unknown): void {
  console.log(JSON.stringify(data, null, 2));
}
