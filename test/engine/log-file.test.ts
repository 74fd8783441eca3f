import { expect, test } from "bun:test";
import { appendFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { appendChunk, LogContent, resumeLog } from "../../src/results/log-file.ts";
import { holds } from "../support/properties.ts";
import { scratchFolder } from "../support/shell.ts";

async function append(path, ...texts) {
  let tail = await resumeLog(path);
  for (const text of texts) {
    tail = await appendChunk(path, tail, text ? [{ step: 0, at: 0, kind: "output", text }] : []);
  }
}

async function chunksAfter(path, skip) {
  const log = new LogContent(Bun.file(path));
  return Array.fromAsync(log.chunks(await log.tail(), skip));
}

test("any line is found, among chunks that are empty, small or longer than one read", async () => {
  await using folder = await scratchFolder();
  const sizes = fc.array(fc.constantFrom(0, 1, 3, 20_000), { minLength: 1, maxLength: 8 });
  const property = fc.asyncProperty(sizes, fc.nat(), async (counts, pick) => {
    const path = join(folder.path, crypto.randomUUID());
    await append(path, ...[...counts, 1].map((count) => "é line\n".repeat(count)));
    const skip = 1 + (pick % counts.reduce((sum, count) => sum + count, 1));
    const [first] = await chunksAfter(path, skip - 1);
    const holder = (await chunksAfter(path, 0)).find(({ lines }) => skip === 1 || lines >= skip);
    expect(first.chunks).toBe(holder.chunks);
  });
  await holds(property, 25);
});

test.each([
  ["its start", '{"chunks":2,"lines":2,"blo'],
  ["its end", '\0\0\0\0"text":"lost\\n"}]}\n'],
])("a chunk of which a crash kept only %s is not read, and is written over", async (_kept, remains) => {
  await using folder = await scratchFolder();
  const path = join(folder.path, "1.log");
  const texts = async () => (await chunksAfter(path, 0)).map(({ blocks }) => blocks[0].text);
  await append(path, "one\n");
  appendFileSync(path, remains);
  expect(await texts()).toEqual(["one\n"]);
  await append(path, "two\n");
  expect(await texts()).toEqual(["one\n", "two\n"]);
});
