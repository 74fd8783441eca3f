// Long text, given on the command line, in a file, or through a pipe.
import { type Command, Option } from "commander";
import { refuse } from "../../common/refusal.ts";
import type { Options } from "./commands.ts";

/** Adds `--NAME` and `--NAME-file`. `letter` is the first one's short form. */
export function withText(command: Command, name: string, letter: string, description: string): Command {
  return command
    .option(`-${letter}, --${name} <text>`, description)
    .addOption(
      new Option(`-F, --${name}-file <file>`, 'the same from a file, or with "-" from standard input').conflicts(name),
    );
}

export async function textOf(options: Options, name: string): Promise<string | undefined> {
  const file = options[`${name}File`] as string | undefined;
  if (file === undefined) return options[name] as string | undefined;
  const text = new TextDecoder().decode(await (file === "-" ? Bun.stdin : Bun.file(file)).bytes());
  if (text.includes("\0")) refuse("invalid", `${file} is UTF-16 or binary. Save it as UTF-8.`);
  return text.replaceAll("\r\n", "\n");
}

export function requireSomeChange(changes: object): void {
  if (Object.values(changes).every((value) => value === undefined))
    refuse("invalid", "Say what to change. --help lists the options.");
}
