import { afterAll, beforeEach, expect, test } from "bun:test";
import { join } from "node:path";
import { isPublic } from "../../src/outbound/addresses.ts";
import { fetchOutside } from "../../src/outbound/http.ts";
import { loadSettings } from "../../src/store/settings.ts";
import { capture, lacks, PROJECT, scratchFolder, sh } from "../support/shell.ts";

let received;
beforeEach(() => {
  received = [];
});

function answer(request) {
  const { pathname, searchParams } = new URL(request.url);
  received.push({ pathname, host: request.headers.get("host"), secret: request.headers.get("x-secret") });
  const location = pathname === "/loop" ? "/loop" : searchParams.get("to");
  return location ? new Response(null, { status: 302, headers: { location } }) : new Response("arrived");
}

const server = Bun.serve({ hostname: "127.0.0.1", port: 0, fetch: answer });
afterAll(() => server.stop(true));
const byName = `http://localhost:${server.port}`;
const byAddress = `http://127.0.0.1:${server.port}`;

test.each([
  ["9.255.255.255", true],
  ["10.0.0.0", false],
  ["100.64.0.1", false],
  ["169.254.0.1", false],
  ["172.31.255.255", false],
  ["172.32.0.0", true],
  ["255.255.255.255", false],
  ["::", false],
  ["::1", false],
  ["::ffff:10.0.0.1", false],
  ["64:ff9b::a00:1", false],
  ["2002:a00:1::", false],
  ["fd00::1", false],
  ["fe80::1", false],
  ["2a00::1", true],
])("%s is public: %p", (address, expected) => {
  expect(isPublic(address)).toBe(expected);
});

test.each(["127.0.0.1", "localhost", "2130706433", "0x7f.1", "[::ffff:127.0.0.1]"])(
  "loopback written as %s is closed by default",
  async (host) => {
    await expect(fetchOutside(`http://${host}:${server.port}`, [])).rejects.toThrow("outbound_allow");
    expect(received).toEqual([]);
  },
);

test.each(["LocalHost", "127.0.0.1", "127.0.0.0/8"])("%s in the allowlist opens it, under its name", async (entry) => {
  expect(await (await fetchOutside(byName, [entry])).text()).toBe("arrived");
  expect(received[0].host).toBe(`localhost:${server.port}`);
});

test.each([
  [`ftp://127.0.0.1:${server.port}`, "must start with https://"],
  ["not an address", "must start with https://"],
  [`http://user:password@127.0.0.1:${server.port}`, "must not hold a user name"],
  [`${byAddress}/loop`, "redirected more than 5 times"],
])("%s is refused", async (url, message) => {
  await expect(fetchOutside(url, ["127.0.0.1"])).rejects.toThrow(message);
});

test("each redirect is checked", async () => {
  await expect(fetchOutside(`${byName}/first?to=${byAddress}/second`, ["localhost"])).rejects.toThrow("private");
  expect(received.map(({ pathname }) => pathname)).toEqual(["/first"]);
});

test("headers follow a redirect only within an origin, and a POST follows none", async () => {
  const headers = { "x-secret": "kept" };
  await fetchOutside(`${byName}/?to=/?to=${byAddress}`, ["127.0.0.1"], { headers });
  expect(received.map(({ secret }) => secret)).toEqual(["kept", "kept", null]);
  expect((await fetchOutside(`${byName}/?to=/`, ["127.0.0.1"], { method: "POST", body: "{}" })).status).toBe(302);
});

test("a range that makes no sense is refused with the settings", async () => {
  await using folder = await scratchFolder();
  expect(() => loadSettings(folder.path, { outbound_allow: "10.0.0.0/33" })).toThrow("a range like");
});

test.skipIf(lacks("openssl"))("a certificate is checked against the name, not the pinned address", async () => {
  await using folder = await scratchFolder();
  const key = join(folder.path, "key.pem");
  const cert = join(folder.path, "cert.pem");
  const subject = ["-subj", "/CN=localhost", "-addext", "subjectAltName=DNS:localhost"];
  await sh(["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-keyout", key, "-out", cert, ...subject]);
  const tls = { key: Bun.file(key), cert: Bun.file(cert) };
  await using secure = Bun.serve({ hostname: "127.0.0.1", port: 0, tls, fetch: answer });

  // Extra authorities are read only when a process starts.
  const script = `
    const { fetchOutside } = await import("./src/outbound/http.ts");
    for (const host of ["localhost", "127.0.0.1"]) {
      const reply = fetchOutside("https://" + host + ":${secure.port}", ["127.0.0.1"]);
      console.log(await reply.then((response) => response.text(), () => "refused"));
    }`;
  const env = { NODE_EXTRA_CA_CERTS: cert };
  expect((await capture([process.execPath, "-e", script], { cwd: PROJECT, env })).stdout).toBe("arrived\nrefused\n");
});
