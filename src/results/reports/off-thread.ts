// A large report takes seconds to parse, so another process of this program does it. That can be stopped at a deadline,
// and all its memory is given back. It reads the options as a line of JSON and then the report, and writes lines of JSON.
import { ownCommand } from "../../common/own-command.ts";
import { Pacer } from "../../common/pacing.ts";
import { Refusal, type RefusalCode, refuse } from "../../common/refusal.ts";
import { MIB } from "../../common/sizes.ts";
import { linesOf } from "../../common/stream-lines.ts";
import { MINUTE } from "../../common/time.ts";
import { WorkSlots } from "../../common/work-slots.ts";

const LONGEST_READ = 2 * MINUTE;
const LONGEST_ITEM = 16 * MIB;

/** Runs in the other process, which `src/cli/inside.ts` starts by name. It may refuse. Keep each item small. */
export type ReportReader<Options, Item> = (bytes: Buffer, options: Options) => Iterable<Item> | AsyncIterable<Item>;

type Line<Item> = { item: Item } | { refusal: [RefusalCode, string] };

const readers = new WorkSlots(
  { atOnce: 2, mostWaiting: 256, mostWaitingPerCaller: 64, longestWait: 2 * MINUTE },
  "Too many reports are being read at once. Try again in a moment.",
);

export type ReadRequest<Options> = { reader: string; repositoryId: number; options: Options; bytes: Uint8Array };

/** Gives `take` each item that the reader yields. A repository has one report read at a time. */
export function readOffThread<Options, Item>(
  { reader, repositoryId, options, bytes }: ReadRequest<Options>,
  take: (item: Item) => void,
): Promise<void> {
  return readers.run(String(repositoryId), async () => {
    await using child = Bun.spawn([...ownCommand(), "inside", reader], {
      stdin: new Blob([JSON.stringify(options), "\n", bytes as Uint8Array<ArrayBuffer>]),
      stderr: "pipe",
      // Told that the machine is small, the engine collects garbage sooner.
      env: { ...process.env, BUN_JSC_forceRAMSize: String(64 * MIB) },
      timeout: LONGEST_READ,
      killSignal: "SIGKILL",
    });
    const complaint = new Response(child.stderr).text();
    const pacer = new Pacer();
    for await (const text of linesOf(child.stdout, LONGEST_ITEM)) {
      const line: Line<Item> = JSON.parse(text);
      if ("refusal" in line) refuse(...line.refusal);
      take(line.item);
      if (pacer.isDue) await pacer.pause();
    }
    if ((await child.exited) === 0) return;
    if (child.signalCode) refuse("too_large", "The report took too much time or memory to read. Send it in parts.");
    throw new Error(`The ${reader} reader failed. ${await complaint}`);
  });
}

/** The other process's side. */
export async function serveAsReader<Options, Item>(read: ReportReader<Options, Item>): Promise<void> {
  const input = Buffer.from(await Bun.stdin.arrayBuffer());
  const end = input.indexOf("\n");
  const output = Bun.stdout.writer();
  const send = (line: Line<Item>): unknown => output.write(`${JSON.stringify(line)}\n`);
  try {
    const options = JSON.parse(input.toString("utf8", 0, end));
    for await (const item of read(input.subarray(end + 1), options)) await send({ item });
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    await send({ refusal: [error.code, error.message] });
  }
  await output.end();
}
