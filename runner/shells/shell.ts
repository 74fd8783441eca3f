// One shell, from the server's request to its exit status. The runner makes every request, so it opens no port.
import { closeSync, constants, openSync, rmSync } from "node:fs";
import { join } from "node:path";
import * as v from "valibot";
import { FrameSender, framedBytes } from "../../src/common/frames.ts";
import { ownCommand } from "../../src/common/own-command.ts";
import { messageOf } from "../../src/common/refusal.ts";
import { linesOf } from "../../src/common/stream-lines.ts";
import { MINUTE, SECOND } from "../../src/common/time.ts";
import type { Masker } from "../../src/protocol/masking.ts";
import { type InputFrame, OutputFrame, type ShellRequest } from "../../src/protocol/shells.ts";
import { foldersOnDisk } from "../job/folders.ts";
import type { Job } from "../job/job.ts";
import { Host } from "../machine/host.ts";
import type { Machine, StepPlace } from "../machine/machine.ts";
import { runProgram } from "../machine/programs.ts";
import { writeShellScript } from "../machine/shell.ts";
import type { ShellLaunch } from "./inside.ts";

const LONGEST_LINE = 64 * 1024;
const LONGEST_FAREWELL = 2 * SECOND;

// Bun's own streams are sockets, on which `echo > /dev/stderr` fails.
const WITH_REAL_PIPES = 'exec < <(exec cat 2> /dev/null) 2> >(exec cat >&2) > >(exec cat); exec "$@"';

/** `prepare` throws if there can be no shell. When `closing` fires, its reason is what the person is told. */
export async function serveShell(
  id: string,
  prepare: () => Promise<[Job, StepPlace]>,
  channel: Channel,
): Promise<void> {
  const closed = new AbortController();
  let signal = AbortSignal.any([channel.closing, closed.signal]);
  const call: Call = (route, message) =>
    channel.client.call(`shell/${route}`, { shell: id, ...message }, { signal, timeout: MINUTE });
  let next = 0;
  const output = new FrameSender<OutputFrame>(async (batch) => {
    ({ next } = await call<{ next: number }>("output", batch));
    return { next };
  });
  try {
    const [job, place] = await prepare();
    const request = await call<ShellRequest>("accept", {});
    job.machine.stopSavingTools?.();
    await runShell({ job, place, request, call, output, signal, close: (error) => closed.abort(error) });
    await output.flush();
  } catch (error) {
    closed.abort();
    signal = AbortSignal.timeout(LONGEST_FAREWELL);
    const message = messageOf(channel.closing.reason ?? error).slice(0, 4096);
    await call("output", { from: next, frames: [{ type: "error", message }] }).catch(() => {});
  } finally {
    closed.abort();
  }
}

export type Channel = { client: Job["client"]; closing: AbortSignal };

type Call = <Reply>(route: "accept" | "input" | "output", message: object) => Promise<Reply>;

type Session = {
  job: Job;
  place: StepPlace;
  request: ShellRequest;
  call: Call;
  output: FrameSender<OutputFrame>;
  signal: AbortSignal;
  close: (error: unknown) => void;
};

async function runShell(session: Session): Promise<void> {
  const { job, place, request, signal, close } = session;
  using files = new DisposableStack();
  const script = writeShellScript(job, place, { term: request.terminal?.name, command: request.command });
  const pipe = join(job.folders.scratch, `pipe-${crypto.randomUUID()}`);
  for (const file of [script, pipe]) files.defer(() => rmSync(file, { force: true }));
  await runProgram(["mkfifo", "-m", "644", pipe]);
  const input = files.adopt(openSync(pipe, constants.O_RDWR | constants.O_NONBLOCK), closeSync);
  const writer = files.adopt(Bun.file(input).writer(), (sink) => sink.unref());

  const [machine, launch] = planLaunch(job, script, request);
  relayInput(session, launch, writer).catch(close);
  let reading = Promise.resolve(false);
  await machine.run({
    argv: ["sh", "-c", 'exec "$@" < "$0"', pipe, ...ownCommand(), "inside", "shell"],
    directory: "/",
    env: { PATH: machine.inherited.PATH ?? "" },
    interrupt: signal,
    async onOutput(stream) {
      reading = relayOutput(session, stream);
      await reading;
    },
  });
  if (await reading) return;
  signal.throwIfAborted();
  throw new Error("The shell was killed.");
}

/** An image may not be able to run this program, so a container's terminal is the engine's, and is relayed from outside. */
function planLaunch(job: Job, script: string, { terminal }: ShellRequest): [Machine, ShellLaunch] {
  const { machine, containers, folders, settings } = job;
  if (machine.kind === "container" && containers) {
    const argv = [...machine.enter(terminal !== undefined), "sh", script];
    return [new Host(foldersOnDisk(folders), settings), { argv, env: containers.engine.environment(), terminal }];
  }
  const pipes = !terminal && machine.hasBash ? ["bash", "--norc", "-c", WITH_REAL_PIPES, "reviewos"] : [];
  return [machine, { argv: [...pipes, "sh", script], env: { PATH: machine.inherited.PATH ?? "" }, terminal }];
}

/** Goes on until the server says that the shell has closed. */
async function relayInput({ call, signal }: Session, launch: ShellLaunch, writer: Bun.FileSink): Promise<never> {
  let messages: (ShellLaunch | InputFrame)[] = [launch];
  for (let from = 0; ; from += messages.length) {
    signal.throwIfAborted();
    await writer.write(messages.map((message) => `${JSON.stringify(message)}\n`).join(""));
    await writer.flush();
    ({ frames: messages } = await call<{ frames: InputFrame[] }>("input", { from }));
  }
}

/** Returns whether it ended with an exit status. The job can take the other end over, so nothing it says is believed. */
async function relayOutput(
  { job, request, output, close }: Session,
  stream: AsyncIterable<Uint8Array>,
): Promise<boolean> {
  const convert = request.is_masked ? masking(job.journal.masker) : (frame: OutputFrame) => [frame];
  try {
    for await (const line of linesOf(stream, LONGEST_LINE)) {
      if (!line.startsWith("{")) throw new Error(`The shell could not be started. ${line}`);
      const frame = v.parse(OutputFrame, JSON.parse(line));
      for (const each of convert(frame)) await output.push(each);
      if (frame.type === "exit") return true;
    }
  } catch (error) {
    close(error);
  }
  return false;
}

/** Both streams become one, as in a log. The end of it is held back while it may be the beginning of a secret. */
function masking(masker: Masker): (frame: OutputFrame) => OutputFrame[] {
  const decoder = new TextDecoder();
  let undecided = "";
  const asFrames = (text: string): OutputFrame[] =>
    [...framedBytes(Buffer.from(text))].map((data) => ({ type: "stdout", data }));
  return (frame) => {
    if (!("data" in frame)) return [...asFrames(undecided), frame];
    const text = undecided + decoder.decode(Buffer.from(frame.data, "base64"), { stream: true });
    const lineStart = text.lastIndexOf("\n") + 1;
    const [safe, rest] = masker.cut(text.slice(lineStart));
    undecided = rest;
    return asFrames(masker.mask(text.slice(0, lineStart)) + safe);
  };
}
