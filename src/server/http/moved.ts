// Sending a client from an old address to the present one. Call these only once it has been let in.
import type { Repository } from "../../forge/repositories.ts";

export function isFormerAddress({ fullName }: Repository, owner = "", name = ""): boolean {
  return `${owner}/${name}`.toLowerCase() !== fullName.toLowerCase();
}

/** The same address, with `names` in place of the path's segments that follow `prefix`. */
export function withNames({ pathname, search }: URL, prefix: string, names: string[]): string {
  const segments = pathname.split("/");
  segments.splice(prefix.split("/").length, names.length, ...names);
  return segments.join("/") + search;
}

/** A client that remembered it would go round in circles once the repository had moved back. */
export function movedHeaders(location: string): Record<string, string> {
  return { location, "cache-control": "no-store" };
}
