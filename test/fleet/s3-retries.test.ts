import { expect, test } from "bun:test";
import { createHash, randomBytes } from "node:crypto";
import { createServer } from "node:http";
import { join } from "node:path";
import { backendOf } from "../../src/store/blobs.ts";
import { scratchFolder } from "../support/shell.ts";

const BYTES = randomBytes(300_000);
const BLOB = { sha256: createHash("sha256").update(BYTES).digest("hex"), size: BYTES.length };

const refusing = (status, code) => (response) => {
  response.writeHead(status).end(code ? `<Error><Code>${code}</Code><Message>No.</Message></Error>` : "");
};
const SLOW_DOWN = refusing(503, "SlowDown");
const breakingOff = (response, bytes) => {
  response.writeHead(206, { "content-length": bytes.length });
  response.write(bytes.subarray(0, 1000), () => response.destroy());
};

/** A bucket that holds the one blob, and first answers with each of the faults in turn. */
async function bucket(faults) {
  const folder = await scratchFolder();
  const requests = [];
  const server = createServer(async (request, response) => {
    await Array.fromAsync(request);
    const [, from = 0, to = BYTES.length] = /(\d+)-(\d+)?/.exec(request.headers.range ?? "") ?? [];
    const bytes = request.method === "GET" ? BYTES.subarray(Number(from), Number(to) + 1) : Buffer.alloc(0);
    const fault = faults[requests.push(request.method) - 1];
    if (fault) fault(response, bytes);
    else response.writeHead(request.headers.range ? 206 : 200, { "content-length": bytes.length }).end(bytes);
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  const keys = { s3_access_key_id: "id", s3_secret_access_key: "key", s3_region: "here" };
  const backend = backendOf({
    folder: folder.path,
    settings: { ...keys, s3_url: `http://127.0.0.1:${server.address().port}/b` },
  });
  const read = async () => Buffer.concat(await Array.fromAsync(backend.get(BLOB).stream()));
  const close = () => Promise.all([server.close(), folder[Symbol.asyncDispose]()]);
  return { backend, folder, requests, read, [Symbol.asyncDispose]: close };
}

test.each([
  ["a 503", [SLOW_DOWN]],
  ["a proxy's 502, with no body", [refusing(502)]],
  ["connections that break off", [breakingOff, SLOW_DOWN, breakingOff]],
])("a read outlasts %s", async (_name, faults) => {
  await using s3 = await bucket(faults);
  expect((await s3.read()).equals(BYTES)).toBe(true);
});

test.each([
  ["at once on a missing object", refusing(404, "NoSuchKey"), 1],
  ["in the end on a bucket that stays down", SLOW_DOWN, 6],
])("a read gives up %s", async (_name, fault, tries) => {
  await using s3 = await bucket(Array(100).fill(fault));
  await expect(s3.read()).rejects.toThrow();
  expect(s3.requests).toHaveLength(tries);
});

test("a write and a removal outlast a 503 too", async () => {
  await using s3 = await bucket([SLOW_DOWN, undefined, SLOW_DOWN]);
  const file = join(s3.folder.path, "draft");
  await Bun.write(file, BYTES);
  await s3.backend.put(BLOB.sha256, file);
  await s3.backend.remove(BLOB.sha256);
  expect(s3.requests).toEqual(["PUT", "PUT", "DELETE", "DELETE"]);
});
