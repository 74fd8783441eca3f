// The one place that starts git. Arguments are never read by a shell.
import { Pacer } from "../common/pacing.ts";
import { supervise } from "../common/supervise.ts";
import { HOUR, MINUTE, SECOND } from "../common/time.ts";
import { isOwnRepository, noteRunning, removeStaleLocks } from "./stale-locks.ts";

type ByteStream = ReadableStream<Uint8Array>;

export type GitOptions = {
  input?: string | Uint8Array | ReadableStream<Uint8Array>;
  env?: Record<string, string>;
  /** Settings for this call. They travel in the environment, where other users cannot read a credential. */
  config?: Record<string, string>;
  signal?: AbortSignal;
  /** How long git may neither read nor print anything. */
  longestSilence?: number;
  /** Called whenever git prints to standard error, where `--progress` goes. */
  onProgress?: () => void;
  /** A status other than 0 that is no failure, such as that of `grep` when it finds nothing. */
  goodStatus?: number;
};

type GitEnding = { status: number; stderr: string };
/** Cancelling `stdout` ends git. */
export type GitProcess = { stdout: ByteStream; ended: Promise<GitEnding> };
export type GitResult = GitEnding & { stdout: Buffer<ArrayBuffer> };

export class GitError extends Error {}

const INHERITED =
  /^(PATH|HOME|TMPDIR|SSL_CERT_(FILE|DIR)|GIT_SSL_CA(INFO|PATH)|GIT_HTTP_LOW_SPEED_TIME|(https?|all|no)_proxy)$/i;

// The operator's own git configuration could rewrite URLs, add hooks or change output, so none of it is read.
const FIXED_ENV = {
  GIT_CONFIG_GLOBAL: "/dev/null",
  GIT_CONFIG_NOSYSTEM: "1",
  GIT_TERMINAL_PROMPT: "0",
  GIT_NO_REPLACE_OBJECTS: "1",
  GIT_LITERAL_PATHSPECS: "1",
  LC_ALL: "C",
};

const LONGEST_SILENCE = 10 * MINUTE;

// These print nothing while they work, which in a large repository takes long.
const QUIET_COMMANDS = new Set(["fetch", "fsck", "gc", "index-pack", "pack-objects"]);
const LONGEST_QUIET_WORK = 6 * HOUR;

const LONGEST_COMPLAINT = 1024 * 1024;
const NO_BYTES = Buffer.alloc(0);

/** Settings with which git drops an HTTP connection that has carried nothing for so long. */
export function stallLimit(milliseconds: number): Record<string, string> {
  return { "http.lowSpeedLimit": "1", "http.lowSpeedTime": String(milliseconds / SECOND) };
}

function environmentFor({ env, config }: GitOptions): Record<string, string | undefined> {
  const inherited = Object.entries(process.env).filter(([name]) => INHERITED.test(name));
  const settings = Object.entries({ ...stallLimit(LONGEST_SILENCE), ...config });
  const numbered = settings.flatMap(([key, value], index) => [
    [`GIT_CONFIG_KEY_${index}`, key],
    [`GIT_CONFIG_VALUE_${index}`, value],
  ]);
  const count = { GIT_CONFIG_COUNT: String(settings.length) };
  return { ...Object.fromEntries([...inherited, ...numbered]), ...count, ...FIXED_ENV, ...env };
}

/** Git may take any time while bytes move in or out. Once none do, it is ended, with all that it has started. */
export function spawnGit(directory: string, args: string[], options: GitOptions = {}): GitProcess {
  const { input, signal, onProgress } = options;
  const limit = options.longestSilence ?? (QUIET_COMMANDS.has(args[0] ?? "") ? LONGEST_QUIET_WORK : LONGEST_SILENCE);
  const stdin = input instanceof ReadableStream ? observed(input, () => supervisor.extend()) : input;
  const child = Bun.spawn(["git", ...args], {
    cwd: directory,
    env: environmentFor(options),
    stdin: typeof stdin === "string" ? Buffer.from(stdin) : (stdin ?? "ignore"),
    stdout: "pipe",
    stderr: "pipe",
    detached: true,
  });
  const supervisor = supervise(child, limit, signal);
  child.exited.then(noteRunning(directory, args[0] ?? ""));

  const finish = async (): Promise<GitEnding> => {
    const decoder = new TextDecoder();
    let stderr = "";
    for await (const bytes of child.stderr) {
      stderr = (stderr + decoder.decode(bytes, { stream: true })).slice(-LONGEST_COMPLAINT);
      supervisor.extend();
      onProgress?.();
    }
    const status = await child.exited;
    if (supervisor.isOverdue) stderr += `\nIt was stopped after ${limit / SECOND} seconds without progress.`;
    return { status, stderr };
  };
  return {
    stdout: observed(child.stdout, supervisor.extend, supervisor.stop),
    ended: finish().finally(supervisor.release),
  };
}

/** The same bytes, read no sooner than they are asked for. */
function observed(source: ByteStream, onBytes: () => void, onCancel?: () => void): ByteStream {
  const reader = source.getReader();
  const relay: UnderlyingDefaultSource<Uint8Array> = {
    async pull(controller) {
      const { value } = await reader.read();
      if (!value) return controller.close();
      onBytes();
      controller.enqueue(value);
    },
    cancel(reason) {
      onCancel?.();
      return reader.cancel(reason);
    },
  };
  return new ReadableStream(relay, { highWaterMark: 0 });
}

function hasFailed({ status }: GitEnding, options?: GitOptions): boolean {
  return status !== 0 && status !== options?.goodStatus;
}

function failure(args: string[], { status, stderr }: GitEnding): GitError {
  return new GitError(`git ${args[0]} failed: ${stderr.trim() || `exit status ${status}`}`);
}

/** In the user's own checkout, with their configuration and their terminal. Resolves to the exit status. */
export function runUsersGit(args: string[], env?: Record<string, string | undefined>): Promise<number> {
  return Bun.spawn(["git", ...args], { env: { ...process.env, ...env }, stdio: ["inherit", 2, "inherit"] }).exited;
}

/** For commands whose exit status is an answer. One that meets a lock is tried again, once any stale ones are gone. */
export async function tryGit(directory: string, args: string[], options?: GitOptions): Promise<GitResult> {
  const result = await runOnce(directory, args, options);
  const metLock = result.status !== 0 && result.stderr.includes(": File exists") && isOwnRepository(directory);
  if (!metLock || options?.input instanceof ReadableStream) return result;
  await removeStaleLocks(directory);
  return runOnce(directory, args, options);
}

async function runOnce(directory: string, args: string[], options?: GitOptions): Promise<GitResult> {
  const child = spawnGit(directory, args, options);
  const [stdout, ending] = await Promise.all([new Response(child.stdout).arrayBuffer(), child.ended]);
  return { ...ending, stdout: Buffer.from(stdout) };
}

export async function gitBytes(directory: string, args: string[], options?: GitOptions): Promise<Buffer<ArrayBuffer>> {
  const result = await tryGit(directory, args, options);
  if (hasFailed(result, options)) throw failure(args, result);
  return result.stdout;
}

export async function git(directory: string, args: string[], options?: GitOptions): Promise<string> {
  return (await gitBytes(directory, args, options)).toString();
}

/** As much of the output as fits the limit. Git is stopped if there is more. */
export async function gitExcerpt(
  directory: string,
  args: string[],
  limit: number,
  options?: GitOptions,
): Promise<{ bytes: Buffer; isCut: boolean }> {
  const child = spawnGit(directory, args, options);
  const parts: Uint8Array[] = [];
  let size = 0;
  for await (const part of child.stdout) {
    parts.push(part);
    size += part.length;
    if (size > limit) break;
  }
  const isCut = size > limit;
  const ending = await child.ended;
  if (hasFailed(ending, options) && !isCut) throw failure(args, ending);
  return { bytes: Buffer.concat(parts, Math.min(size, limit)), isCut };
}

/** Output whose records each end in `end`, cut to `longest` bytes as they arrive. Leaving the loop ends git. */
export async function* streamRecords(
  directory: string,
  args: string[],
  options: GitOptions & { end: string; longest: number },
): AsyncIterable<Buffer> {
  const { longest } = options;
  const terminator = options.end.charCodeAt(0);
  const child = spawnGit(directory, args, options);
  const pacer = new Pacer();
  let record: Buffer = NO_BYTES;
  const extend = (part: Buffer): void => {
    const kept = part.subarray(0, longest - record.length);
    if (kept.length > 0) record = record.length > 0 ? Buffer.concat([record, kept]) : kept;
  };
  for await (const bytes of child.stdout) {
    const part = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
    let start = 0;
    for (let end = part.indexOf(terminator); end >= 0; end = part.indexOf(terminator, start)) {
      extend(part.subarray(start, end));
      yield record;
      if (pacer.isDue) await pacer.pause();
      record = NO_BYTES;
      start = end + 1;
    }
    extend(part.subarray(start));
  }
  const ending = await child.ended;
  if (hasFailed(ending, options)) throw failure(args, ending);
}

/** Output whose records each end in a zero byte, with each record cut to `longest` bytes as it arrives. */
export function gitRecords(
  directory: string,
  args: string[],
  longest: number,
  options?: GitOptions,
): Promise<string[]> {
  return Array.fromAsync(streamRecords(directory, args, { ...options, end: "\0", longest }), String);
}

/** The output as it is produced. If git fails the stream does too, so that half a download is not taken for all. */
export function streamGit(directory: string, args: string[], options?: GitOptions): ReadableStream<Uint8Array> {
  const child = spawnGit(directory, args, options);
  const output = child.stdout.getReader();
  return new ReadableStream({
    async pull(controller) {
      const { value } = await output.read();
      if (value) return controller.enqueue(value);
      const ending = await child.ended;
      if (hasFailed(ending, options)) controller.error(failure(args, ending));
      else controller.close();
    },
    cancel: () => output.cancel(),
  });
}
