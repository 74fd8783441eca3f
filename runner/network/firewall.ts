// An untrusted job's network: a namespace that reaches the server and the public internet, and nothing else.
// The job has no power over the namespace, so it cannot change the rules.
import { appendFileSync, closeSync, openSync } from "node:fs";
import { isIP } from "node:net";
import { networkInterfaces } from "node:os";
import { join } from "node:path";
import { SPECIAL_IPV4_RANGES } from "../../src/common/networks.ts";
import { ownCommand } from "../../src/common/own-command.ts";
import { supervise } from "../../src/common/supervise.ts";
import { MINUTE } from "../../src/common/time.ts";
import type { BareJob } from "../job/bare-job.ts";
import { writeForJob } from "../job/job-files.ts";
import type { Mount } from "../machine/machine.ts";
import { Peer } from "../machine/peer.ts";
import { findProgram, shellQuote, systemPath } from "../machine/programs.ts";
import { isLoopback, type Route, relayIn, serverAddresses } from "./relay.ts";

/** Where slirp4netns answers for the machine's resolver. */
const RESOLVER = "10.0.2.3";

export const FENCE_PROGRAMS = ["unshare", "nsenter", "ip"];
const TUN = "/dev/net/tun";
const INTERNET_PROGRAMS = ["slirp4netns", "nft"];

export type Firewall = {
  namespace: string;
  /** Goes in front of a command of the sandbox's owner that is to run inside. */
  enter: string[];
  /** Stand-ins for the files by which names are looked up. */
  files: Mount[];
  /** Makes a name mean the job's own loopback. */
  addName(name: string): void;
  /** Makes one of the job's own ports answer at another too. */
  addPort(port: number, existing: number): Promise<unknown>;
};

/** Without these, an untrusted job reaches only the server. */
export function missingForInternet(): string[] {
  const programs = INTERNET_PROGRAMS.filter((name) => !findProgram(name));
  return [...programs, ...(canOpenTun() ? [] : [`the right to open ${TUN} (as root: chmod 666 ${TUN})`])];
}

/** slirp4netns needs it. Most systems open it to everybody, and some do not. */
export function canOpenTun(): boolean {
  try {
    closeSync(openSync(TUN, "r+"));
    return true;
  } catch {
    return false;
  }
}

export async function raiseFence(job: BareJob): Promise<Firewall> {
  const hasInternet = missingForInternet().length === 0;
  // The server may be at an address that is closed to the job. So it is relayed, and its name points at the relay.
  const servers = serverAddresses(job).map((outside, index) => {
    return { outside, inside: isIP(outside.host) || isLoopback(outside.host) ? outside.host : `127.0.1.${index + 1}` };
  });
  const borrowed = new Set(servers.map(({ inside }) => inside).filter((address) => !isLoopback(address)));
  const setUp = [
    "ip link set lo up",
    ...[...borrowed].map((address) => `ip address add ${address} dev lo`),
    ...(hasInternet ? [`nft ${shellQuote(firewall(job.settings.untrusted_allow))}`] : []),
    'exec "$@"',
  ];
  const unshare = [...(job.equipment.sandbox?.ids.asOwner ?? []), "unshare", "--net"];
  const argv = [...unshare, "sh", "-ec", setUp.join("\n"), "fence", ...ownCommand(), "inside", "relay"];
  const relay = new Peer<Route>("The job's network", argv, { PATH: systemPath() });
  job.cleanUp.defer(() => relay.close());

  const routes = new Map(
    servers.map((server) => [`${server.inside} ${server.outside.port}`.replace("localhost", "127.0.0.1"), server]),
  );
  for (const { outside, inside } of routes.values()) await relayIn(job, relay, outside, inside);
  if (hasInternet) await connectToInternet(job, relay.pid);

  const hosts = join(job.folders.scratch, "hosts");
  const resolver = join(job.folders.scratch, "resolv.conf");
  const names = servers.filter(({ outside, inside }) => outside.host !== inside);
  const lines = ["127.0.0.1 localhost", ...names.map(({ outside, inside }) => `${inside} ${outside.host}`)];
  writeForJob(hosts, `${lines.join("\n")}\n`, 0o666);
  writeForJob(resolver, `nameserver ${RESOLVER}\n`);
  const loopback = (port: number): Route["from"] => ({ host: "127.0.0.1", port });
  return {
    namespace: `/proc/${relay.pid}/ns/net`,
    enter: ["nsenter", `--target=${relay.pid}`, "--net"],
    files: [
      { source: hosts, target: "/etc/hosts", isWritable: true },
      { source: resolver, target: "/etc/resolv.conf" },
    ],
    addName: (name) => appendFileSync(hosts, `127.0.0.1 ${name}\n`),
    addPort: (port, existing) => relay.ask({ from: loopback(port), to: loopback(existing) }),
  };
}

function firewall(allowed: string[]): string {
  // A service that listens on the machine's public address may still be meant for the machine alone.
  const own = Object.values(networkInterfaces())
    .flat()
    .flatMap((entry) => (entry?.family === "IPv4" ? [entry.address] : []));
  const rules = [
    "type filter hook output priority 0",
    "oif lo accept",
    ...["udp", "tcp"].map((protocol) => `ip daddr ${RESOLVER} ${protocol} dport 53 accept`),
    ...allowed.map((range) => `ip daddr ${range} accept`),
    ...[...SPECIAL_IPV4_RANGES, ...own].map((range) => `ip daddr ${range} reject`),
    "meta nfproto ipv6 reject",
  ];
  return `table inet fence { chain output { ${rules.join("; ")}; }; }`;
}

async function connectToInternet({ cleanUp }: BareJob, pid: number): Promise<void> {
  const guards = ["--disable-host-loopback", "--enable-sandbox", "--enable-seccomp"];
  const argv = [
    "slirp4netns",
    "--configure",
    "--mtu=65520",
    ...guards,
    "--exit-fd=0",
    "--ready-fd=3",
    `${pid}`,
    "tap0",
  ];
  // It chatters on standard output, so that is kept for the one byte which says that it is ready.
  const slirp = Bun.spawn(["sh", "-c", 'exec "$@" 3>&1 >/dev/null', "slirp", ...argv], {
    env: { PATH: systemPath() },
    stdio: ["pipe", "pipe", "pipe"],
    detached: true,
  });
  cleanUp.defer(async () => {
    slirp.kill("SIGKILL");
    await slirp.exited;
  });
  const complaint = new Response(slirp.stderr).text();
  const { done } = await slirp.stdout.getReader().read().finally(supervise(slirp, MINUTE).release);
  if (done) throw new Error(`slirp4netns could not connect the job's network. ${(await complaint).trim()}`);
}
