// Warns where a file uses a key that does not do here what it does on GitHub.
import { isObject, type Json } from "../../common/json.ts";
import { quote } from "../../common/words.ts";
import { CONFORMANCE } from "../conformance.ts";
import type { Finding, Path } from "../problem.ts";

export function* warnAboutDifferences(root: Json): Generator<Finding> {
  const document = isObject(root) ? { ...root, on: eventsAsMapping(root.on) } : root;
  for (const { keys, support, note, warnsIf = () => true } of CONFORMANCE) {
    if (!note) continue;
    const uses = keys.flatMap((key) => [...find(document, key.replace(/\.\*\*$/, "").split("."), [])]);
    for (const { path } of uses.filter(({ value }) => warnsIf(value))) {
      const standing = support === "differs" ? "differs from GitHub's" : "is not supported";
      const message = `${quote(String(path.at(-1)))} ${standing}`;
      yield { rule: "conformance", path, atKey: true, message, fix: note };
    }
  }
}

function eventsAsMapping(on: Json | undefined): Json {
  return isObject(on) ? on : Object.fromEntries([on ?? []].flat().map((name) => [String(name), null]));
}

function* find(
  value: Json | undefined,
  [part, ...rest]: string[],
  path: Path,
): Generator<{ path: Path; value: Json | undefined }> {
  if (part === undefined) yield { path, value };
  if (part === undefined || typeof value !== "object" || value === null) return;
  const members = Array.isArray(value) ? value.entries() : Object.entries(value);
  for (const [key, member] of members) if (part === "*" || part === key) yield* find(member, rest, [...path, key]);
}
