import { expect, test } from "bun:test";
import { text } from "node:stream/consumers";
import { readTar, UnreadableTar, writeTar } from "../../src/common/tar.ts";

const FILES = [
  ["empty", ""],
  [`${"folder/".repeat(50)}${"n".repeat(200)}`, "long"],
  ["größe.txt", "x".repeat(300_000)],
];
const ENTRIES = FILES.map(([name, content]) => ({ name, content: new Blob([content]) }));
const tarOf = async (entries) => new Blob(await Array.fromAsync(writeTar(entries)));
const filesOf = (tar) => Array.fromAsync(readTar(tar), async ({ name, content }) => [name, await text(content)]);

test("names of any length come back, with their content and where it lies", async () => {
  const tar = await tarOf(ENTRIES);
  expect(await filesOf(tar)).toEqual(FILES);
  const slices = await Array.fromAsync(readTar(tar), ({ start, size }) => tar.slice(start, start + size).text());
  expect(slices).toEqual(FILES.map(([, content]) => content));
});

test.each([100, 1030, 200_000])("a tar that is cut off after %d bytes is refused, read or skipped", async (length) => {
  const cut = (await tarOf(ENTRIES)).slice(0, length);
  await expect(filesOf(cut)).rejects.toThrow(UnreadableTar);
  await expect(Array.fromAsync(readTar(cut))).rejects.toThrow(UnreadableTar);
});

test("a file over 8 GiB keeps its size, and is read only as far as the tar is", async () => {
  const size = 9 * 2 ** 30;
  let chunksRead = 0;
  async function* stream() {
    for (; chunksRead < size / 2 ** 20; chunksRead++) yield new Uint8Array(2 ** 20);
  }
  const tar = writeTar([{ name: "large", content: { size, stream } }]);
  const { value: header } = await tar.next();
  await tar.return();
  expect((await readTar(new Blob([header])).next()).value).toMatchObject({ name: "large", size });
  expect(chunksRead).toBeLessThan(10);
});

test("a file that cannot be read fails the tar with its cause", async () => {
  async function* stream() {
    yield new Uint8Array(1);
    throw new Error("the disk has gone");
  }
  await expect(tarOf([{ name: "lost", content: { size: 2, stream } }])).rejects.toThrow("the disk has gone");
});
