// Warns where a file uses a key that does not do here what it does on GitHub.
import { isObject, type Json } from "../../common/json.ts";
import { quote } from "../../common/words.ts";
import { CONFORMANCE } from "../conformance.ts";
import type { Fault, Path } from "../problem.ts";

export function* warnAboutDifferences(root: Json): Generator<Fault> {
  const document = isObject(root) ? { ...root, on: eventsAsMapping(root.on) } : root;
  for (const { keys, support, note, warnsIf = () => true } of CONFORMANCE) {
    if (!note) continue;
    const uses = keys.flatMap((key) => find(document, key.replace(/\.\*\*$/, "").split("."), []));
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

function find(value: Json | undefined, parts: string[], path: Path): { path: Path; value: Json | undefined }[] {
  const part = parts[path.length];
  if (part === undefined) return [{ path, value }];
  if (part !== "*") {
    return isObject(value) && Object.hasOwn(value, part) ? find(value[part], parts, [...path, part]) : [];
  }
  const members = Array.isArray(value) ? [...value.entries()] : Object.entries(isObject(value) ? value : {});
  return members.flatMap(([key, member]) => find(member, parts, [...path, key]));
}
