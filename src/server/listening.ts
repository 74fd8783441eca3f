// What the HTTP server and the SSH server have in common.
import { endsWithin, SECOND } from "../common/time.ts";

const LONGEST_DRAIN = 30 * SECOND;

/** `127.0.0.1:3000` or `[::1]:3000`, which the settings have already checked. */
export function splitAddress(address: string): { hostname?: string; port: number } {
  const [, hostname, port] = /^\[?(.*?)\]?:(\d+)$/.exec(address) ?? [];
  return { hostname, port: Number(port) };
}

/** Gives the pushes, uploads and downloads that are under way some time to finish. */
export async function drain(underWay: Promise<unknown>): Promise<void> {
  await endsWithin(LONGEST_DRAIN, underWay);
}
