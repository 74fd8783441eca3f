// What passes between a person's terminal and a shell on a job's machine, by way of the server. Bytes are in base64.
import * as v from "valibot";
import { MOST_FRAMES } from "../common/frames.ts";
import { HOUR } from "../common/time.ts";

/** A job waits at its failure, or for a shell to close, for no longer than this. */
export const LONGEST_HOLD: number = 6 * HOUR;

const Count = v.pipe(v.number(), v.safeInteger(), v.minValue(0));
const Cells = v.pipe(Count, v.minValue(1), v.maxValue(2000));
const Bytes = v.pipe(v.string(), v.maxLength(44 * 1024), v.base64());
const Sentence = v.pipe(v.string(), v.maxLength(8192));

export const ShellId = v.pipe(v.string(), v.uuid());

export const Terminal = v.object({
  columns: Cells,
  rows: Cells,
  name: v.optional(
    v.pipe(v.string(), v.regex(/^[\w.+-]{1,60}$/), v.description("The value of TERM.")),
    "xterm-256color",
  ),
});
export type Terminal = v.InferOutput<typeof Terminal>;

/** With no command, it is an interactive shell. One of a single word is a line for the shell. */
export type ShellRequest = { command?: string[]; terminal?: Terminal; is_masked?: boolean };

export const InputFrame = v.variant("type", [
  v.object({ type: v.literal("stdin"), data: Bytes }),
  v.object({ type: v.literal("resize"), columns: Cells, rows: Cells }),
  v.object({ type: v.literal("end") }),
]);
export type InputFrame = v.InferOutput<typeof InputFrame>;

/** The last is an `exit` or an `error`. */
export const OutputFrame = v.variant("type", [
  v.object({ type: v.literal("stdout"), data: Bytes }),
  v.object({ type: v.literal("stderr"), data: Bytes }),
  v.object({ type: v.literal("exit"), status: v.pipe(Count, v.maxValue(255)) }),
  v.object({ type: v.literal("error"), message: Sentence }),
]);
export type OutputFrame = v.InferOutput<typeof OutputFrame>;

export const InputFrames = v.pipe(v.array(InputFrame), v.maxLength(MOST_FRAMES));

export const ShellAcceptance = v.object({ shell: ShellId });
export const ShellRead = v.object({ shell: ShellId, from: Count });
export const ShellWrite = v.object({
  shell: ShellId,
  from: Count,
  frames: v.pipe(v.array(OutputFrame), v.maxLength(MOST_FRAMES)),
});

/** The shells that the runner has heard of, so that the server holds the request until there is another. */
export const KnownShells = v.pipe(v.array(ShellId), v.maxLength(1000));

/** In a failed job's report: `step` is where a new attempt would start, and `obstacle` why none can. */
export const KeptMachine = v.object({ step: v.optional(Sentence), obstacle: v.optional(Sentence) });
export type KeptMachine = v.InferOutput<typeof KeptMachine>;

export const MachinePoll = v.object({ shells: KnownShells });
export type MachineReply = { keep: boolean; shells: string[] };

export const MachineRelease = v.object({ reason: Sentence });

/** A running job says why it is waiting, or with no reason that it goes on. */
export const Hold = v.object({ reason: v.optional(Sentence) });
