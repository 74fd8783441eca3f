// A picture made from a name: five by five cells, mirrored. It is a PNG because chat services show no SVG.
import { createHash } from "node:crypto";
import { crc32, deflateSync } from "node:zlib";

const CELLS = 5;
const CELL_PIXELS = 24;
// One empty cell on each side.
const SIDE = (CELLS + 2) * CELL_PIXELS;
const PNG_SIGNATURE = Buffer.from("89504e470d0a1a0a", "hex");
const ONE_BIT_PALETTE = [1, 3, 0, 0, 0];

export function drawAvatar(name: string): Buffer<ArrayBuffer> {
  const digest = createHash("sha256").update(name.toLowerCase()).digest();
  const hue = digest.readUInt16BE(0) % 360;
  const palette = [`hsl(${hue} 55% 42%)`, `hsl(${hue} 70% 94%)`].flatMap((colour) => Bun.color(colour, "[rgb]") ?? []);
  // One cell is always filled, so that no picture is blank.
  const pattern = digest.readUInt16BE(2) | (1 << 7);
  const rows = Array.from({ length: CELLS + 2 }, (_, row) => Array(CELL_PIXELS).fill(scanline(pattern, row - 1)));
  return Buffer.concat([
    PNG_SIGNATURE,
    chunk("IHDR", Buffer.concat([uint32(SIDE), uint32(SIDE), Buffer.from(ONE_BIT_PALETTE)])),
    chunk("PLTE", Buffer.from(palette)),
    chunk("IDAT", deflateSync(Buffer.concat(rows.flat()))),
    chunk("IEND", Buffer.alloc(0)),
  ]);
}

/** A byte that says "no filter", and then a bit for each pixel. */
function scanline(pattern: number, row: number): Buffer {
  const cells = [-1, 0, 1, 2, 1, 0, -1].map((column) => {
    const isFilled = column >= 0 && row >= 0 && row < CELLS && (pattern >> (row * 3 + column)) & 1;
    return Buffer.alloc(CELL_PIXELS / 8, isFilled ? 0xff : 0);
  });
  return Buffer.concat([Buffer.alloc(1), ...cells]);
}

function chunk(type: string, data: Buffer): Buffer {
  const body = Buffer.concat([Buffer.from(type), data]);
  return Buffer.concat([uint32(data.length), body, uint32(crc32(body))]);
}

function uint32(value: number): Buffer {
  const bytes = Buffer.alloc(4);
  bytes.writeUInt32BE(value);
  return bytes;
}
