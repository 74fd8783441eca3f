import { expect, test } from "bun:test";
import fc from "fast-check";
import { Refusal } from "../../src/common/refusal.ts";
import { FLUSH, packet, readPushRequest } from "../../src/git/packets.ts";
import { holds, textOf } from "../support/properties.ts";

const sha = fc.stringMatching(/^[0-9a-f]{40}$/);
const commands = fc.array(
  fc.record({ before: sha, after: sha, ref: textOf(["a", "/", "é", "0000"]).map((name) => `refs/${name}`) }),
  {
    minLength: 1,
    maxLength: 5,
  },
);

function requestOf(list, pack = []) {
  const lines = list.map(
    ({ before, after, ref }, index) => `${before} ${after} ${ref}${index ? "\n" : "\0 side-band-64k"}`,
  );
  return Buffer.concat([...lines.map(packet), FLUSH, Buffer.from(pack)]);
}

function inPieces(bytes, size) {
  const pieces = Array.from({ length: Math.ceil(bytes.length / size) }, (_, at) =>
    bytes.subarray(at * size, (at + 1) * size),
  );
  return new ReadableStream({
    pull: (controller) => (pieces.length > 0 ? controller.enqueue(pieces.shift()) : controller.close()),
  });
}

test("a push's commands are read however its bytes arrive, and git is given every byte", async () => {
  const property = fc.asyncProperty(
    commands,
    fc.uint8Array(),
    fc.integer({ min: 1, max: 200 }),
    async (list, pack, size) => {
      const bytes = requestOf(list, pack);
      const { stream, ...read } = await readPushRequest(inPieces(bytes, size));
      expect(read).toEqual({ commands: list, options: [], hasSideBand: true });
      expect(Buffer.from(await new Response(stream).arrayBuffer())).toEqual(bytes);
    },
  );
  await holds(property, 300);
});

test("a damaged push is refused in words, or names only updates that are in it", async () => {
  const damage = textOf(["0000", "0001", "0004", "ffff", "-001", "\0", "\n", " ", "shallow "], 3);
  const property = fc.asyncProperty(commands, fc.nat(), fc.nat(6), damage, async (list, place, lost, added) => {
    const whole = requestOf(list).toString("latin1");
    const at = place % whole.length;
    const bytes = Buffer.from(whole.slice(0, at) + added + whole.slice(at + lost), "latin1");
    const read = await readPushRequest(inPieces(bytes, 64)).catch((error) => error);
    if (read instanceof Error) expect(read).toBeInstanceOf(Refusal);
    for (const { before, after } of read.commands ?? []) expect(bytes.includes(`${before} ${after} `)).toBe(true);
  });
  await holds(property, 2000);
});

test("a list of refs that never ends is refused at its limit", async () => {
  const line = packet(`${"0".repeat(40)} ${"1".repeat(40)} refs/heads/${"a".repeat(60_000)}\n`);
  const endless = new ReadableStream({ pull: (controller) => controller.enqueue(Buffer.concat(Array(16).fill(line))) });
  await expect(readPushRequest(endless)).rejects.toThrow("over 16 MiB of refs");
});
