// `options`: flags for the engine. Those that are allowed cannot widen what a container reaches.
import { quote } from "../../src/common/words.ts";

export type Option = { name: string; value?: string };

const SHORT_NAMES: Record<string, string> = {
  "-e": "--env",
  "-h": "--hostname",
  "-m": "--memory",
  "-p": "--publish",
  "-u": "--user",
  "-v": "--volume",
  "-w": "--workdir",
};

const SWITCHES = ["--init", "--read-only", "--no-healthcheck"];
const WITH_VALUES = [
  ...["--cpus", "--cpu-shares", "--memory", "--memory-reservation", "--memory-swap", "--pids-limit", "--shm-size"],
  ...["--ulimit", "--user", "--workdir", "--hostname", "--entrypoint", "--platform", "--tmpfs", "--cap-drop"],
  ...["--env", "--publish", "--volume", "--name", "--network-alias", "--restart"],
  ...["--health-cmd", "--health-interval", "--health-timeout", "--health-retries", "--health-start-period"],
];

/** `extra` is what the runner's operator allows besides. */
export function parseOptions(text: string, extra: string[]): Option[] {
  const words = splitWords(text);
  const options: Option[] = [];
  for (let word = words.shift(); word !== undefined; word = words.shift()) {
    const [written = "", attached] = word.split(/=(.*)/s);
    const name = SHORT_NAMES[written] ?? written;
    if (![...SWITCHES, ...WITH_VALUES, ...extra].includes(name)) {
      throw new Error(
        `The container option ${quote(written)} is not allowed. A runner's container_options can add it.`,
      );
    }
    const isValueNext = WITH_VALUES.includes(name) || (extra.includes(name) && /^[^-]/.test(words[0] ?? ""));
    const value = attached ?? (isValueNext ? words.shift() : undefined);
    if (value === undefined && WITH_VALUES.includes(name)) {
      throw new Error(`The option ${quote(written)} needs a value.`);
    }
    // A name alone would be looked up in the runner's own environment.
    if (name === "--env" && !/^[^=]+=/.test(value ?? "")) throw new Error(`Write ${written} as NAME=value.`);
    options.push({ name, value });
  }
  return options;
}

/** In one word, so that a value can never be read as another flag. */
export function formatOption({ name, value }: Option): string {
  return value === undefined ? name : `${name}=${value}`;
}

const PIECE = /'([^']*)'|"((?:[^"\\]|\\.)*)"|\\(.)|([^\s'"\\]+)|(\s+)|(.)/gs;

/** As a shell would, but with nothing expanded. */
export function splitWords(text: string): string[] {
  const words: string[] = [];
  let isInWord = false;
  for (const [, single, double, escaped, plain, space, stray] of text.matchAll(PIECE)) {
    if (stray) throw new Error(`${quote(text)} has a ${stray} that is never closed.`);
    if (space || escaped === "\n") {
      isInWord &&= !space;
      continue;
    }
    const piece = single ?? double?.replace(/\\(["\\$`])/g, "$1") ?? escaped ?? plain;
    words.push(`${isInWord ? words.pop() : ""}${piece}`);
    isInWord = true;
  }
  return words;
}
