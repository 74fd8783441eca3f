// The entries of an allowlist of actions: `*`, or `[host/]owner/name[@ref]` in which `*` stands for any text.
import * as v from "valibot";
import { Words } from "../common/fields.ts";

const PATTERN = /^(\*|([\w.:*-]+\/)?[\w.*-]+\/[\w.*-]+(@[^\s@]+)?)$/;

export const ActionPatterns = v.pipe(
  Words,
  v.maxLength(1000),
  v.checkItems(
    (pattern) => pattern.length <= 300 && PATTERN.test(pattern),
    "must be like actions/*, owner/name, owner/name@v4 or host/owner/name",
  ),
);

export type NamedAction = { host: string; isOnDefaultHost: boolean; repository: string; ref: string };

/** A pattern that names no host is about the default one. Only the ref has case. */
export function matchesAction(pattern: string, { host, isOnDefaultHost, repository, ref }: NamedAction): boolean {
  if (pattern === "*") return true;
  const [place = "", wantedRef = "*"] = pattern.split("@");
  const wanted = place.toLowerCase().split("/");
  if (wanted.length === 2 && !isOnDefaultHost) return false;
  const actual = `${host}/${repository}`.toLowerCase().split("/").slice(-wanted.length);
  return wanted.every((part, index) => fits(part, actual[index] ?? "")) && fits(wantedRef, ref);
}

/** By searching rather than by a regular expression, which many stars could make take for ever. */
export function fits(pattern: string, text: string): boolean {
  const [first = "", ...middle] = pattern.split("*");
  const last = middle.pop();
  if (last === undefined) return text === first;
  if (!text.startsWith(first)) return false;
  let position = first.length;
  for (const piece of middle) {
    const found = text.indexOf(piece, position);
    if (found < 0) return false;
    position = found + piece.length;
  }
  return text.slice(position).endsWith(last);
}
