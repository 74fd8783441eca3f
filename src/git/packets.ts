// Git's pkt-line framing: four hex digits of length, which count themselves, and then the data.
import { refuse } from "../common/refusal.ts";

export const FLUSH: Buffer = Buffer.from("0000");

const LARGEST_COMMAND_LIST = 16 * 1024 * 1024;
// The smaller of git's two side bands holds 1000 bytes.
const BAND_BYTES = 995;
const DATA_BAND = Buffer.from([1]);
const PROGRESS_BAND = Buffer.from([2]);

export function packet(data: string | Buffer): Buffer {
  const body = Buffer.from(data);
  return Buffer.concat([Buffer.from((body.length + 4).toString(16).padStart(4, "0")), body]);
}

/** Text that the git client prints after "remote:". */
export function remoteMessage(text: string): Buffer {
  return onBand(PROGRESS_BAND, Buffer.from(text));
}

function onBand(band: Buffer, bytes: Buffer): Buffer {
  const packets: Buffer[] = [];
  for (let start = 0; start < bytes.length; start += BAND_BYTES) {
    packets.push(packet(Buffer.concat([band, bytes.subarray(start, start + BAND_BYTES)])));
  }
  return Buffer.concat(packets);
}

export type RefCommand = { ref: string; before: string; after: string };

export type PushRequest = {
  commands: RefCommand[];
  /** Those of `git push -o`. */
  options: string[];
  hasSideBand: boolean;
  /** The whole request again, from its first byte. */
  stream: ReadableStream<Uint8Array>;
};

/** Reads the commands at the start of a push, and leaves the pack behind them unread. */
export async function readPushRequest(body: ReadableStream<Uint8Array>): Promise<PushRequest> {
  const reader = body.getReader();
  let head = Buffer.alloc(0);
  let position = 0;

  const need = async (bytes: number): Promise<void> => {
    if (position + bytes > LARGEST_COMMAND_LIST) refuse("too_large", "The push lists over 16 MiB of refs. Push fewer.");
    while (head.length < position + bytes) {
      const { value } = await reader.read();
      head = Buffer.concat([head, value ?? refuse("invalid", "The push ended before its list of refs did.")]);
    }
  };

  const readSection = async (): Promise<string[]> => {
    const section: string[] = [];
    for (;;) {
      await need(4);
      const prefix = head.toString("latin1", position, position + 4);
      if (prefix === "0000") break;
      const length = /^[0-9a-f]{4}$/i.test(prefix) ? Number.parseInt(prefix, 16) : 0;
      if (length < 4) refuse("invalid", "The push is not in git's packet format.");
      await need(length);
      section.push(head.toString("utf8", position + 4, position + length));
      position += length;
    }
    position += FLUSH.length;
    return section;
  };

  const lines = await readSection();
  const capabilities = lines.flatMap((line) => line.split("\0")[1]?.trim().split(" ") ?? []);
  const commands = lines.flatMap(parseCommand);
  const options = capabilities.includes("push-options") ? await readSection() : [];

  const stream = new ReadableStream<Uint8Array>({
    start: (controller) => controller.enqueue(head),
    async pull(controller) {
      const { value } = await reader.read();
      if (value) controller.enqueue(value);
      else controller.close();
    },
    cancel: (reason) => reader.cancel(reason),
  });
  return { commands, options, hasSideBand: capabilities.includes("side-band-64k"), stream };
}

/** Protection is decided from these, so a line that git might understand and we do not is refused. */
function parseCommand(line: string): RefCommand[] {
  if (/^shallow [0-9a-f]{40}\n?$/.test(line)) return [];
  const [, before, after, ref] = /^([0-9a-f]{40}) ([0-9a-f]{40}) ([^\0\n]+)(?:\0.*|\n)?$/s.exec(line) ?? [];
  if (before && after && ref) return [{ ref, before, after }];
  if (/^[0-9a-f]{64} /.test(line)) refuse("invalid", "The push uses SHA-256 object names. Only SHA-1 is supported.");
  return refuse("invalid", "The push has a line that is not a ref update. Signed pushes are not supported.");
}

/** The reply to a push of which nothing was taken. `reasons` is by ref, and git prints each beside its ref. */
export function rejection({ commands, hasSideBand }: PushRequest, reasons: Map<string, string>): Buffer {
  const lines = commands.map(({ ref }) => `ng ${ref} ${reasons.get(ref) ?? "another ref in this push was refused"}\n`);
  const report = Buffer.concat([...["unpack ok\n", ...lines].map(packet), FLUSH]);
  return hasSideBand ? Buffer.concat([onBand(DATA_BAND, report), FLUSH]) : report;
}
