import { expect, test } from "bun:test";
import { createServer } from "node:http";
import { Client, stepRetries } from "../../runner/client.ts";
import { NEVER } from "../../src/common/time.ts";

const FAULTS = {
  "an error of the server's": (response) => response.writeHead(500).end(),
  "an answer that breaks off": (response) => response.write("{", () => response.destroy()),
  "a proxy that cannot reach the server": (response) => response.writeHead(502).end(),
};

test.each([
  ["an error of the server's", 5, "answered"],
  ["an error of the server's", 6, "failed 6 times to answer source"],
  ["an answer that breaks off", 6, "failed 6 times to answer source"],
  ["a proxy that cannot reach the server", 6, "answered"],
])("a step's request that meets %s %d times has %s", async (fault, times, want) => {
  let asked = 0;
  await using server = createServer((_request, response) => {
    if (asked++ < times) FAULTS[fault](response);
    else response.writeHead(200, { connection: "close" }).end('"answered"');
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  const client = new Client(`http://127.0.0.1:${server.address().port}`, "credential");
  expect(await client.call("source", {}, stepRetries(NEVER)).catch((error) => error.message)).toContain(want);
});
