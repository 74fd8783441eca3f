// A small internet, for tests that run in a network namespace of their own.
import { networkInterfaces } from "node:os";
import { sh } from "../support/shell.ts";

if (!process.env.TEST_IS_APART || Object.keys(networkInterfaces()).join() !== "lo") {
  throw new Error("This file changes the network that it runs in. Run it through apart.slow.test.ts.");
}

/**
 * The machine's own addresses, and those of a neighbour at the other end of a virtual cable. None leads anywhere real.
 */
export const OWN = { private: "192.168.77.1", public: "203.0.114.1" };
export const NEIGHBOUR = { private: "192.168.77.2", linkLocal: "169.254.77.2", public: "203.0.114.2" };
export const PORT = 8077;

const ANSWER = `Bun.serve({ hostname: "0.0.0.0", port: ${PORT}, fetch: () => new Response("open") }); console.log("up")`;

/** Everything in it answers "open" at `PORT`. It ends with the namespaces. */
export async function buildWorld() {
  const neighbour = Bun.spawn(["unshare", "--net", process.execPath, "-e", ANSWER], { cwd: "/" });
  neighbour.unref();
  await neighbour.stdout.getReader().read();
  const bringUp = (device, addresses) => {
    return [
      ...addresses.map((address) => `ip address add ${address}/24 dev ${device}`),
      `ip link set ${device} up`,
    ].join(" && ");
  };
  await sh(["ip", "link", "add", "near", "type", "veth", "peer", "name", "far", "netns", String(neighbour.pid)]);
  await sh(["sh", "-c", bringUp("near", [...Object.values(OWN), "169.254.77.1"])]);
  await sh([
    "nsenter",
    "--net",
    "--target",
    String(neighbour.pid),
    "sh",
    "-c",
    bringUp("far", Object.values(NEIGHBOUR)),
  ]);
  Bun.serve({ hostname: "0.0.0.0", port: PORT, fetch: () => new Response("open") }).unref();
}

const PLACES = {
  loopback: "127.0.0.1",
  "own private": OWN.private,
  "own public": OWN.public,
  private: NEIGHBOUR.private,
  "link-local": NEIGHBOUR.linkLocal,
  public: NEIGHBOUR.public,
};

export const EVERYWHERE = [...Object.keys(PLACES), "server"];

/** A script that prints the name of each place which answers. slirp4netns would offer the machine's loopback at .2. */
export const SURVEY = [
  ...Object.entries({ ...PLACES, gateway: "10.0.2.2" }).map(([name, address]) => {
    return `if curl -sf -m 5 -o /dev/null http://${address}:${PORT}/; then echo "> ${name}"; fi`;
  }),
  'if curl -sf -m 5 -o /dev/null "$GITHUB_SERVER_URL/healthz"; then echo "> server"; fi',
].join("\n");
