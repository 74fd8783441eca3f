// What makes a result the same finding in another commit. Its path is compared apart, since files are renamed.
import { type Keys, keyOf } from "../scans.ts";
import type { Result } from "./schema.ts";

// upload-sarif adds this one. It covers the next 100 characters, so an edit of a later line changes it.
const LINE_HASH = "primaryLocationLineHash";
// Semgrep writes this in place of a fingerprint for whoever has not signed in to it.
const PLACEHOLDER = "requires login";
const LONGEST_LINE = 500;

export type Evidence = { tool: string; rule: string; message: string; snippet?: string } & Fingerprints;

type Fingerprints = { fingerprint?: string; lineHash?: string };

export function fingerprintsOf({ fingerprints, partialFingerprints }: Result): Fingerprints {
  const { [LINE_HASH]: lineHash, ...partial } = partialFingerprints ?? {};
  const own = [fingerprints ?? {}, partial]
    .map((each) => Object.entries(each).filter(([, value]) => value && value !== PLACEHOLDER))
    .find((entries) => entries.length > 0);
  return { lineHash, fingerprint: own && JSON.stringify(own.sort()) };
}

function squeezed(text = ""): string {
  return text.slice(0, LONGEST_LINE).replace(/\s+/g, "");
}

/** The line itself says which finding it is. Its neighbours only tell apart lines that read the same. */
export function keysOf(evidence: Evidence, lines: string[] = [], line: number | null = null): Keys {
  const { tool, rule, message, snippet, fingerprint, lineHash } = evidence;
  if (fingerprint) {
    const key = keyOf(tool, rule, fingerprint);
    return { exactKey: key, looseKey: key };
  }
  const [above, own, below] = [-2, -1, 0].map((offset) => (line ? lines[line + offset] : undefined));
  const text = own ?? snippet;
  const looseKey = keyOf(tool, rule, text === undefined ? message : squeezed(text));
  if (lineHash) return { exactKey: keyOf(tool, rule, LINE_HASH, lineHash), looseKey };
  return { exactKey: keyOf(looseKey, squeezed(above), squeezed(below), message), looseKey };
}
