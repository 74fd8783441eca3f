import { existsSync } from "node:fs";
import { mkdir, mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { ownCommand } from "../../src/common/own-command.ts";

export const PROJECT = join(import.meta.dir, "../..");

/** The command line that starts reviewos: the compiled binary if REVIEWOS_BIN names one, otherwise the source. */
export const REVIEWOS = process.env.REVIEWOS_BIN ? [process.env.REVIEWOS_BIN] : ownCommand();

const GIT_ENV = {
  GIT_CONFIG_GLOBAL: "/dev/null",
  GIT_CONFIG_NOSYSTEM: "1",
  GIT_TERMINAL_PROMPT: "0",
  GIT_AUTHOR_NAME: "Test author",
  GIT_AUTHOR_EMAIL: "author@example.com",
  GIT_COMMITTER_NAME: "Test author",
  GIT_COMMITTER_EMAIL: "author@example.com",
};

// A runner would otherwise use the machine's own engine. Tests that want one make a private one.
const NO_ENGINE = { REVIEWOS_CONTAINER_ENGINE: "none" };

/** Without a job's variables and commands, so that the tests behave the same when they themselves run as a job. */
export function cleanEnv(extra = {}) {
  const inherited = Object.entries(process.env).filter(([name]) => !/^(REVIEWOS|GITHUB|GH|RUNNER|ACTIONS)_/.test(name));
  const PATH = process.env.PATH.split(":")
    .filter((folder) => !existsSync(join(folder, "reviewos-split")))
    .join(":");
  return { ...Object.fromEntries(inherited), PATH, ...GIT_ENV, ...NO_ENGINE, ...extra };
}

export async function capture(argv, { cwd, env, input } = {}) {
  const stdin = input === undefined ? "ignore" : Buffer.from(input);
  const child = Bun.spawn(argv, { cwd, env: cleanEnv(env), stdin, stderr: "pipe" });
  const [stdout, stderr, status] = await Promise.all([child.stdout.text(), child.stderr.text(), child.exited]);
  return { stdout, stderr, status };
}

/** Returns the trimmed output, and throws if the command fails. */
export async function sh(argv, options) {
  const { stdout, stderr, status } = await capture(argv, options);
  if (status !== 0) throw new Error(`${argv.join(" ")} exited ${status}: ${stderr || stdout}`);
  return stdout.trim();
}

/** The longer it has waited the less often it looks, so that it leaves the processor to what it is waiting for. */
export async function until(what, probe, seconds = 180) {
  const startedAt = performance.now();
  const waited = () => performance.now() - startedAt;
  while (waited() < seconds * 1000) {
    const found = await probe();
    if (found) return found;
    await Bun.sleep(Math.min(20 + waited() / 20, 250));
  }
  throw new Error(`waited ${seconds} s for ${typeof what === "function" ? what() : what}`);
}

export async function scratchFolder() {
  const path = await mkdtemp(join(tmpdir(), "reviewos-test-"));
  return { path, [Symbol.asyncDispose]: () => rm(path, { recursive: true, force: true }) };
}

/** A file that starts with `#!` is executable, and null deletes one. */
export async function writeFiles(root, files) {
  for (const [path, content] of Object.entries(files)) {
    const target = join(root, path);
    await rm(target, { force: true });
    if (content === null) continue;
    await mkdir(dirname(target), { recursive: true });
    await writeFile(target, content, { mode: String(content).startsWith("#!") ? 0o755 : 0o644 });
  }
}

/** For `test.skipIf`. Says loudly what is missing, and under REVIEWOS_FORBID_SKIPS refuses to skip. */
export function lacks(...programs) {
  const missing = programs.filter((program) => !Bun.which(program));
  if (missing.length === 0) return false;
  if (process.env.REVIEWOS_FORBID_SKIPS) throw new Error(`${missing.join(", ")} must be installed`);
  console.warn(`\nSKIPPING tests that need ${missing.join(", ")}, which is not installed.\n`);
  return true;
}
