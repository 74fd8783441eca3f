// Which addresses the server may be told to reach. Its own network is closed unless the operator opens it.

import { lookup } from "node:dns/promises";
import { BlockList, isIP } from "node:net";
import { SPECIAL_IPV4_RANGES } from "../common/networks.ts";
import { refuse } from "../common/refusal.ts";

/** Connect to `address` and never resolve the name again: a second answer could differ from the one checked. */
export type Destination = { url: URL; hostname: string; address: string };

const SPECIAL_IPV4 = blockList(SPECIAL_IPV4_RANGES);
const GLOBAL_IPV6 = blockList(["2000::/3"]);
// Teredo and 6to4 carry an IPv4 address inside, which could be a private one.
const SPECIAL_IPV6 = blockList(["2001::/23", "2001:db8::/32", "2002::/16"]);

function familyOf(address: string): "ipv4" | "ipv6" {
  return isIP(address) === 6 ? "ipv6" : "ipv4";
}

/** Takes addresses and CIDR ranges, and passes over host names. */
function blockList(entries: string[]): BlockList {
  const list = new BlockList();
  for (const [address = "", bits] of entries.map((entry) => entry.split("/"))) {
    if (!isIP(address)) continue;
    if (bits) list.addSubnet(address, Number(bits), familyOf(address));
    else list.addAddress(address, familyOf(address));
  }
  return list;
}

export function isPublic(address: string): boolean {
  if (familyOf(address) === "ipv4") return !SPECIAL_IPV4.check(address, "ipv4");
  return GLOBAL_IPV6.check(address, "ipv6") && !SPECIAL_IPV6.check(address, "ipv6");
}

/** `allowed` is the `outbound_allow` setting: host names, addresses and CIDR ranges. */
export async function checkDestination(text: string, allowed: string[]): Promise<Destination> {
  const url = URL.parse(text);
  if (url?.protocol !== "http:" && url?.protocol !== "https:") {
    refuse("invalid", "The address must start with https:// or http://.");
  }
  if (url.username || url.password) refuse("invalid", "The address must not hold a user name or password.");

  const hostname = url.hostname.replace(/^\[|\]$/g, "");
  const found = await lookup(hostname, { all: true, order: "ipv4first" }).catch(() => []);
  if (found.length === 0) refuse("invalid", `The name ${hostname} does not resolve. Check its spelling.`);

  const isNamed = allowed.some((entry) => entry.toLowerCase() === hostname);
  const ranges = blockList(allowed);
  const open = found.find(({ address }) => isNamed || isPublic(address) || ranges.check(address, familyOf(address)));
  if (!open) refuse("forbidden", `${hostname} is a private address. An operator can list it in outbound_allow.`);
  return { url, hostname, address: open.address };
}

/** The address as it is written in a URL. */
export function hostOf({ address }: Destination): string {
  return familyOf(address) === "ipv6" ? `[${address}]` : address;
}
