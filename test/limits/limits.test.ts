import { expect, test } from "bun:test";
import { MINUTE } from "../../src/common/time.ts";
import { Instance } from "../support/instance.ts";

test("an address may send so many requests in a minute, apart from other addresses and from its jobs", async () => {
  await using instance = await Instance.start({ requests_per_minute: 3, behind_proxy: true });
  using _ = instance.holdClock();
  instance.skipTime(MINUTE - (instance.app.now() % MINUTE));
  // The addresses are only words in a header, as a proxy would put them.
  const ask = (path, from) => fetch(instance.url + path, { headers: from ? { "x-forwarded-for": from } : {} });
  const statuses = [];
  for (const path of ["/", "/api/repos", "/no/such/page", "/"]) statuses.push((await ask(path, "one")).status);
  expect(statuses).toEqual([200, 200, 404, 429]);

  const refused = await ask("/api/repos", "one");
  expect((await refused.json()).error.message).toContain("the limit of 3 requests a minute");
  expect(Number(refused.headers.get("retry-after"))).toBeWithin(1, 61);
  const others = [ask("/", "two"), ask("/healthz", "one"), ask("/api/toolkit/loose-files", "one")];
  expect((await Promise.all(others)).map(({ status }) => status)).toEqual([200, 200, 401]);
  for (let sent = 0; sent < 5; sent++) expect((await ask("/")).status).toBe(200);
  instance.skipTime(MINUTE);
  expect((await ask("/", "one")).status).toBe(200);
});
