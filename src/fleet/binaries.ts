// The server hands out its own program, so a machine gets the release that it is about to talk to.
import { existsSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { refuse } from "../common/refusal.ts";
import { oneOf, quote } from "../common/words.ts";
import type { App } from "../store/app.ts";

const TARGETS = ["linux-x64", "linux-arm64", "darwin-x64", "darwin-arm64"];
const OWN_TARGET = `${process.platform}-${process.arch}`;
const IS_COMPILED = import.meta.dir.startsWith("/$bunfs/");

/** Also takes the words that `uname -s` and `uname -m` print. */
function targetOf(words: string): string {
  const target = words
    .toLowerCase()
    .replace(/^macos/, "darwin")
    .replace(/(x86_64|amd64)$/, "x64")
    .replace(/aarch64$/, "arm64");
  if (TARGETS.includes(target)) return target;
  return refuse("invalid", `There is no runner for ${quote(words)}. The target is ${oneOf(TARGETS)}.`);
}

export function findBinary(app: App, words: string = OWN_TARGET): string {
  const target = targetOf(words);
  const advice = "An operator can build it with `npm run release`, and put it beside the server's own.";
  return lookUpBinary(app, target) ?? refuse("not_found", `This server does not have reviewos-${target}. ${advice}`);
}

/** A server that runs from source has none, unless one has been built. */
export function hasBinary(app: App): boolean {
  return lookUpBinary(app, OWN_TARGET) !== undefined;
}

function lookUpBinary({ folder, settings }: App, target: string): string | undefined {
  if (IS_COMPILED && target === OWN_TARGET) return process.execPath;
  const usual = IS_COMPILED ? dirname(process.execPath) : join(import.meta.dir, "../../dist");
  const names = [`reviewos-${target}`, ...(target === OWN_TARGET ? ["reviewos"] : [])];
  return names.map((name) => resolve(folder, settings.runner_binaries ?? usual, name)).find(existsSync);
}
