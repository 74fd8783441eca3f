// Tars of plain files, a piece at a time. Bun's own archives are held whole in memory.
const BLOCK = 512;
const NAME_BYTES = 100;
const LARGEST_PLAIN_SIZE = 8 ** 11 - 1;

export type TarEntry = {
  name: string;
  content: { size: number; stream(): ReadableStream<Uint8Array> };
  modifiedAt?: number;
};

export async function* writeTar(entries: Iterable<TarEntry>): AsyncGenerator<Uint8Array> {
  for (const { name, content, modifiedAt = 0 } of entries) {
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

/** The files of a tar that `writeTar` made from short names. Their contents are not read. */
export async function indexTar(tar: Blob): Promise<Map<string, Blob>> {
  const files = new Map<string, Blob>();
  for (let start = BLOCK; start < tar.size; ) {
    const block = Buffer.from(await tar.slice(start - BLOCK, start).arrayBuffer());
    const [name = ""] = block.toString("utf8", 0, NAME_BYTES).split("\0");
    const size = Number.parseInt(block.toString("ascii", 124, 136), 8);
    if (!name || !(size >= 0)) break;
    files.set(name, tar.slice(start, start + size));
    start += size + padding(size).length + BLOCK;
  }
  return files;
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
