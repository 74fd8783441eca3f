// The process between a shell and the runner. It gives the shell a terminal of the machine that it is on, and turns the
// shell's streams into lines of JSON. Its writes block, so a shell that prints faster than it is read is slowed down.
import { writeSync } from "node:fs";
import { framedBytes } from "../../src/common/frames.ts";
import { sendSignal } from "../../src/common/send-signal.ts";
import { linesOf } from "../../src/common/stream-lines.ts";
import type { InputFrame, OutputFrame, Terminal } from "../../src/protocol/shells.ts";
import type { Variables } from "../machine/machine.ts";

/** The first line of its input. The rest are frames. */
export type ShellLaunch = { argv: string[]; env: Variables; terminal?: Terminal };

type Child = { pid: number; exited: Promise<number>; drained: Promise<unknown>; take(frame: InputFrame): unknown };
type Print = (type: "stdout" | "stderr", bytes: Uint8Array) => void;

// What the shell has left in the background may hold its streams open.
const SILENCE_AFTER_EXIT = 300;
const END_OF_INPUT = "\x04";

export async function serveAsShell(): Promise<never> {
  const lines = linesOf(Bun.stdin.stream(), Number.POSITIVE_INFINITY);
  const { terminal, ...launch }: ShellLaunch = JSON.parse((await lines.next()).value ?? "");
  let silence: Timer | undefined;
  const print: Print = (type, bytes) => {
    for (const data of framedBytes(bytes)) emit({ type, data });
    silence?.refresh();
  };
  const child = terminal ? startInTerminal(launch, terminal, print) : startWithPipes(launch, print);

  const hangUp = (): never => {
    sendSignal(-child.pid, "SIGHUP");
    process.exit(1);
  };
  process.on("SIGINT", hangUp);
  void child.exited.then((status) => {
    const finish = (): never => {
      emit({ type: "exit", status });
      process.exit(0);
    };
    silence = setTimeout(finish, SILENCE_AFTER_EXIT);
    return child.drained.then(finish);
  });
  // A program need not read all of its input.
  for await (const line of lines) await Promise.try(child.take, JSON.parse(line)).catch(() => {});
  return hangUp();
}

function emit(frame: OutputFrame): void {
  const line = Buffer.from(`${JSON.stringify(frame)}\n`);
  for (let written = 0; written < line.length; ) written += writeSync(1, line, written);
}

function startInTerminal({ argv, env }: ShellLaunch, { columns, rows, name }: Terminal, print: Print): Child {
  const closed = Promise.withResolvers<void>();
  const child = Bun.spawn(argv, {
    env,
    terminal: { cols: columns, rows, name, data: (_, bytes) => print("stdout", bytes), exit: () => closed.resolve() },
  });
  const terminal = child.terminal as Bun.Terminal;
  const take = (frame: InputFrame): unknown => {
    if (frame.type === "resize") return terminal.resize(frame.columns, frame.rows);
    return terminal.write(frame.type === "end" ? END_OF_INPUT : Buffer.from(frame.data, "base64"));
  };
  return { pid: child.pid, exited: child.exited, drained: closed.promise, take };
}

function startWithPipes({ argv, env }: ShellLaunch, print: Print): Child {
  const child = Bun.spawn(argv, { env, stdio: ["pipe", "pipe", "pipe"], detached: true });
  const copies = (["stdout", "stderr"] as const).map(async (type) => {
    for await (const bytes of child[type]) print(type, bytes);
  });
  const take = async (frame: InputFrame): Promise<void> => {
    if (frame.type === "end") await child.stdin.end();
    if (frame.type !== "stdin") return;
    await child.stdin.write(Buffer.from(frame.data, "base64"));
    await child.stdin.flush();
  };
  return { pid: child.pid, exited: child.exited, drained: Promise.all(copies), take };
}
