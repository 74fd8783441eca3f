// The one place that starts git. Arguments are never read by a shell.
import type { Subprocess } from "bun";

export type GitOptions = {
  input?: string | Uint8Array | ReadableStream<Uint8Array>;
  env?: Record<string, string>;
  /** Settings for this call. They travel in the environment, where other users cannot read a credential. */
  config?: Record<string, string>;
  signal?: AbortSignal;
};

export type GitProcess = Subprocess<"ignore", "pipe", "pipe">;
export type GitResult = { status: number; stdout: Buffer<ArrayBuffer>; stderr: string };

export class GitError extends Error {}

const INHERITED = /^(PATH|HOME|TMPDIR|SSL_CERT_(FILE|DIR)|GIT_SSL_CA(INFO|PATH)|(https?|all|no)_proxy)$/i;

// The operator's own git configuration could rewrite URLs, add hooks or change output, so none of it is read.
const FIXED_ENV = {
  GIT_CONFIG_GLOBAL: "/dev/null",
  GIT_CONFIG_NOSYSTEM: "1",
  GIT_TERMINAL_PROMPT: "0",
  GIT_NO_REPLACE_OBJECTS: "1",
  GIT_LITERAL_PATHSPECS: "1",
  LC_ALL: "C",
};

/** For a caller that has git started somewhere else, such as in a sandbox. */
export function gitLaunch(
  args: string[],
  { env, config = {} }: GitOptions,
): { argv: string[]; env: Record<string, string> } {
  const settings = Object.entries(config).flatMap(([key, value], index) => [
    [`GIT_CONFIG_KEY_${index}`, key],
    [`GIT_CONFIG_VALUE_${index}`, value],
  ]);
  const count = { GIT_CONFIG_COUNT: String(Object.keys(config).length) };
  return { argv: ["git", ...args], env: { ...Object.fromEntries(settings), ...count, ...FIXED_ENV, ...env } };
}

export function spawnGit(directory: string, args: string[], options: GitOptions = {}): GitProcess {
  const { input, signal } = options;
  const { argv, env } = gitLaunch(args, options);
  const inherited = Object.entries(process.env).filter(([name]) => INHERITED.test(name));
  return Bun.spawn(argv, {
    cwd: directory,
    env: { ...Object.fromEntries(inherited), ...env },
    stdin: typeof input === "string" ? Buffer.from(input) : (input ?? "ignore"),
    stdout: "pipe",
    stderr: "pipe",
    signal,
  }) as GitProcess;
}

/** In the user's own checkout, with their configuration and their terminal. Resolves to the exit status. */
export function runUsersGit(args: string[], env?: Record<string, string | undefined>): Promise<number> {
  return Bun.spawn(["git", ...args], { env: { ...process.env, ...env }, stdio: ["inherit", 2, "inherit"] }).exited;
}

/** For commands whose exit status is an answer. */
export async function tryGit(directory: string, args: string[], options?: GitOptions): Promise<GitResult> {
  const child = spawnGit(directory, args, options);
  const [stdout, stderr, status] = await Promise.all([
    new Response(child.stdout).arrayBuffer(),
    new Response(child.stderr).text(),
    child.exited,
  ]);
  return { status, stdout: Buffer.from(stdout), stderr };
}

export async function gitBytes(directory: string, args: string[], options?: GitOptions): Promise<Buffer<ArrayBuffer>> {
  const { status, stdout, stderr } = await tryGit(directory, args, options);
  if (status !== 0) throw new GitError(`git ${args[0]} failed: ${stderr.trim() || `exit status ${status}`}`);
  return stdout;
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
  const complaint = new Response(child.stderr).text();
  const parts: Uint8Array[] = [];
  let size = 0;
  for await (const part of child.stdout) {
    parts.push(part);
    size += part.length;
    if (size > limit) break;
  }
  const isCut = size > limit;
  if (isCut) child.kill();
  if ((await child.exited) !== 0 && !isCut) throw new GitError(`git ${args[0]} failed: ${(await complaint).trim()}`);
  return { bytes: Buffer.concat(parts, Math.min(size, limit)), isCut };
}

/** Output whose records each end in a zero byte, with each record cut to `longest` bytes as it arrives. */
export async function gitRecords(
  directory: string,
  args: string[],
  longest: number,
  options?: GitOptions,
): Promise<string[]> {
  const child = spawnGit(directory, args, options);
  const complaint = new Response(child.stderr).text();
  const records: string[] = [];
  let record: Buffer = Buffer.alloc(0);
  const extend = (part: Uint8Array): void => {
    if (record.length < longest) record = Buffer.concat([record, part.subarray(0, longest - record.length)]);
  };
  for await (const part of child.stdout) {
    let start = 0;
    for (let end = part.indexOf(0); end >= 0; end = part.indexOf(0, start)) {
      extend(part.subarray(start, end));
      records.push(record.toString());
      record = Buffer.alloc(0);
      start = end + 1;
    }
    extend(part.subarray(start));
  }
  if ((await child.exited) !== 0) throw new GitError(`git ${args[0]} failed: ${(await complaint).trim()}`);
  return records;
}

/** The output as it is produced. If git fails the stream does too, so that half a download is not taken for all. */
export function streamGit(directory: string, args: string[], options?: GitOptions): ReadableStream<Uint8Array> {
  const child = spawnGit(directory, args, options);
  const complaint = new Response(child.stderr).text();
  const output = child.stdout.getReader();
  return new ReadableStream({
    async pull(controller) {
      const { value } = await output.read();
      if (value) controller.enqueue(value);
      else if ((await child.exited) === 0) controller.close();
      else controller.error(new GitError(`git ${args[0]} failed: ${(await complaint).trim()}`));
    },
    cancel() {
      child.kill();
      return output.cancel();
    },
  });
}
