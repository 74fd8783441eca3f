// All that a workflow's program can reach. It starts with only the language itself, so what is not here does not exist.
import { existsSync, readFileSync } from "node:fs";
import { readFile } from "node:fs/promises";
import * as path from "node:path";
import { type Context, createContext, runInContext } from "node:vm";
import * as sdk from "../../sdk/index.js";

/** Stops the program, saying what it used and what that reads. */
export type Forbid = (name: string, reads: string) => never;

const CLOCK = "the clock";
const RANDOMNESS = "randomness";
const ENVIRONMENT = "the environment";
const NETWORK = "the network";
const DIRECTORY = "a directory";
const MACHINE = "this machine";

const READS: [names: RegExp, what: string][] = [
  [/\b(env|argv)$/, ENVIRONMENT],
  [/\b(performance|Temporal|hrtime|uptime|nanoseconds|setTimeout|setInterval|sleep)\b/, CLOCK],
  [/random/i, RANDOMNESS],
  [/\b(fetch|WebSocket|XMLHttpRequest|https?|http2|net|tls|dns|dgram|connect)\b/, NETWORK],
  [/readdir|opendir|glob/i, DIRECTORY],
];

const FORBIDDEN_GLOBALS = [
  "fetch",
  "WebSocket",
  "XMLHttpRequest",
  "performance",
  "Temporal",
  "setTimeout",
  "setInterval",
];

/** The program's own dates work, but not the ones that ask what time it is. */
const STOP_THE_CLOCK = `(forbid) => {
  Math.random = () => forbid("Math.random()", "${RANDOMNESS}");
  Date.now = () => forbid("Date.now()", "${CLOCK}");
  globalThis.Date = new Proxy(Date, {
    apply: () => forbid("Date()", "${CLOCK}"),
    construct: (target, parts) => (parts.length > 0 ? new target(...parts) : forbid("new Date()", "${CLOCK}")),
  });
}`;

export class Surroundings {
  readonly context: Context;

  constructor(private readonly forbid: Forbid) {
    const say = (...words: unknown[]): void => console.error(...words);
    this.context = createContext({
      ...{ URL, TextDecoder, TextEncoder, Buffer, structuredClone },
      console: { log: say, info: say, warn: say, error: say },
      process: this.#only("process", {}),
      crypto: this.#only("crypto", {}),
      Bun: this.#only("Bun", { file: fileReader, YAML: Bun.YAML, TOML: Bun.TOML }),
    });
    for (const name of FORBIDDEN_GLOBALS) this.context[name] = this.standIn(name);
    runInContext(STOP_THE_CLOCK, this.context)(forbid);
  }

  /** The exports of a module that was left out of the bundle. A file is part of the repository, so it may be read. */
  module(specifier: string): Record<string, unknown> {
    const name = specifier.replace(/^node:/, "");
    if (name === "reviewos") return sdk;
    const allowed = { path, fs: { readFileSync, existsSync }, "fs/promises": { readFile } }[name] ?? {};
    const all = Object.keys(process.getBuiltinModule(name) ?? {}).map((key) => [key, this.standIn(`${name}.${key}`)]);
    return { ...Object.fromEntries(all), ...allowed, default: this.#only(name, allowed) };
  }

  /** Can be imported and passed around, and stops the program as soon as it is used. */
  standIn(name: string): object {
    const stop = (): never => this.#stop(name);
    return new Proxy(class {}, { apply: stop, construct: stop, get: stop, has: stop, ownKeys: stop });
  }

  #only(name: string, allowed: object): object {
    return new Proxy(allowed, {
      get: (_, key) => {
        // Bundlers and `await` ask these of any module.
        if (key in allowed || typeof key === "symbol" || key === "then") return Reflect.get(allowed, key);
        return this.#stop(`${name}.${key}`);
      },
    });
  }

  #stop(name: string): never {
    return this.forbid(name, READS.find(([names]) => names.test(name))?.[1] ?? MACHINE);
  }
}

function fileReader(file: string | URL): Pick<Bun.BunFile, "text" | "json" | "exists"> {
  const handle = Bun.file(file);
  return { text: () => handle.text(), json: () => handle.json(), exists: () => handle.exists() };
}
