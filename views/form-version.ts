// A form that edits something carries a digest of each value that it started from, so that a later edit can be noticed.

/** What a form edits, by the names of its fields. */
export type Saved = Record<string, unknown>;

export function versionOf(saved: Saved): string {
  return String(new URLSearchParams(Object.entries(saved).map(([name, value]) => [name, digest(value, value)])));
}

/** The fields of the version that have another value now. What the form does not edit is not looked at. */
export function changedSince(version: string, saved: Saved): string[] {
  const changed = [...new URLSearchParams(version)].filter(([name, was]) => was !== digest(saved[name], saved[name]));
  return changed.map(([name]) => name);
}

/** Whether what was sent for a field is still what the form started from. */
export function isUntouched(version: string, saved: Saved, name: string, sent: unknown): boolean {
  return new URLSearchParams(version).get(name) === digest(sent, saved[name]);
}

export function isSameValue(sent: unknown, saved: unknown): boolean {
  return digest(sent, saved) === digest(saved, saved);
}

/** A value has the same digest when it comes back as text: with CRLF, or as a list with commas or line breaks. */
function digest(value: unknown, saved: unknown): string {
  const text = String(value ?? "").replace(/\r\n?/g, "\n");
  const canonical = Array.isArray(saved) ? text.split(/[,\n]/).map((item) => item.trim()) : [text];
  return Bun.hash(canonical.filter(Boolean).join()).toString(36);
}
