// Tars of plain files, a piece at a time. Bun's own archives are held whole in memory.
const BLOCK = 512;
const NAME_BYTES = 100;
const LARGEST_PLAIN_SIZE = 8 ** 11 - 1;
const LARGEST_EXTENSION = 64 * 1024;

export type TarEntry = {
  name: string;
  content: { size: number; stream(): AsyncIterable<Uint8Array> };
  modifiedAt?: number;
};

export async function* writeTar(entries: Iterable<TarEntry> | AsyncIterable<TarEntry>): AsyncGenerator<Uint8Array> {
  for await (const { name, content, modifiedAt = 0 } of entries) {
    const { size } = content;
    if (Buffer.byteLength(name) > NAME_BYTES || size > LARGEST_PLAIN_SIZE) {
      const extension = Buffer.from(paxRecord("path", name) + paxRecord("size", String(size)));
      yield Buffer.concat([header("pax", extension.length, 0, "x"), extension, padding(extension.length)]);
    }
    yield header(name, Math.min(size, LARGEST_PLAIN_SIZE), modifiedAt, "0");
    yield* content.stream();
    if (size % BLOCK > 0) yield padding(size);
  }
  yield new Uint8Array(2 * BLOCK);
}

/** `content` is shorter than `size` if the tar has been cut off. */
export type TarFile = { name: string; size: number; content: Blob };

/** The files of a tar that `writeTar` made. Their contents are not read. */
export async function* readTar(tar: Blob): AsyncGenerator<TarFile, undefined> {
  let extension = "";
  for (let start = BLOCK; start < tar.size; ) {
    const block = Buffer.from(await tar.slice(start - BLOCK, start).arrayBuffer());
    const extended = (key: string): string | undefined => new RegExp(`^\\d+ ${key}=(.*)$`, "m").exec(extension)?.[1];
    const name = extended("path") ?? block.toString("utf8", 0, NAME_BYTES).split("\0")[0];
    const size = Number(extended("size") ?? Number.parseInt(block.toString("ascii", 124, 136), 8));
    if (!name || !(size >= 0)) return;

    const content = size > 0 ? tar.slice(start, Math.min(start + size, tar.size)) : new Blob();
    const isExtension = block.toString("ascii", 156, 157) === "x" && size < LARGEST_EXTENSION;
    extension = isExtension ? await content.text() : "";
    if (!isExtension) yield { name, size, content };
    start += size + padding(size).length + BLOCK;
  }
}

export async function indexTar(tar: Blob): Promise<Map<string, Blob>> {
  return new Map(await Array.fromAsync(readTar(tar), ({ name, content }) => [name, content] as const));
}

function header(name: string, size: number, modifiedAt: number, type: "0" | "x"): Buffer {
  const block = Buffer.alloc(BLOCK);
  const writeOctal = (value: number, offset: number, width: number): void => {
    block.write(`${value.toString(8).padStart(width - 1, "0")}\0`, offset);
  };
  block.write(name, 0, NAME_BYTES);
  writeOctal(0o644, 100, 8);
  writeOctal(0, 108, 8);
  writeOctal(0, 116, 8);
  writeOctal(size, 124, 12);
  writeOctal(Math.floor(modifiedAt / 1000), 136, 12);
  block.write(type, 156);
  block.write("ustar\x0000", 257);
  // The checksum counts its own field as blanks.
  block.fill(" ", 148, 156);
  const checksum = block.reduce((sum, byte) => sum + byte, 0);
  writeOctal(checksum, 148, 7);
  return block;
}

/** A record starts with its own length, digits included. */
function paxRecord(key: string, value: string): string {
  const rest = ` ${key}=${value}\n`;
  const bytes = Buffer.byteLength(rest);
  return `${bytes + String(bytes + String(bytes).length).length}${rest}`;
}

function padding(size: number): Uint8Array {
  return new Uint8Array((BLOCK - (size % BLOCK)) % BLOCK);
}
