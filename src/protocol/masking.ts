const MASK = "***";
// Hiding anything shorter would turn every log into asterisks, and protect nothing.
const SHORTEST_SECRET = 3;
const XML_ESCAPES: Record<string, string> = { "&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;", "'": "&apos;" };

/** Hides secrets, and the forms in which tools commonly print them. */
export class Masker {
  readonly #hidden = new Set<string>();
  #longest = 0;

  constructor(secrets: Iterable<string> = []) {
    for (const secret of secrets) this.add(secret);
  }

  add(secret: string): void {
    const lines = secret.split(/[\r\n]+/).map((line) => line.trim());
    const values = new Set([secret, ...lines].filter((value) => value.trim().length >= SHORTEST_SECRET));
    for (const form of [...values].flatMap(printedForms)) {
      // Output is masked a line at a time, and each line of the secret is hidden on its own.
      if (form.length < SHORTEST_SECRET || form.includes("\n")) continue;
      this.#hidden.add(form);
      this.#longest = Math.max(this.#longest, form.length);
    }
  }

  addAll(other: Masker): void {
    for (const form of other.#hidden) this.#hidden.add(form);
    this.#longest = Math.max(this.#longest, other.#longest);
  }

  mask(text: string): string {
    const hits: [start: number, end: number][] = [];
    for (const form of this.#hidden) {
      for (let at = text.indexOf(form); at >= 0; at = text.indexOf(form, at + 1)) hits.push([at, at + form.length]);
    }
    if (hits.length === 0) return text;

    let masked = "";
    let covered = -1;
    for (const [start, end] of hits.sort(([a], [b]) => a - b)) {
      if (start > covered) masked += text.slice(Math.max(covered, 0), start) + MASK;
      covered = Math.max(covered, end);
    }
    return masked + text.slice(covered);
  }

  /** Cuts text that is still being written into a part that is safe to show, and an end that may begin a secret. */
  cut(text: string): [safe: string, undecided: string] {
    const masked = this.mask(text);
    const boundary = Math.max(masked.length - this.#longest, 0);
    return [masked.slice(0, boundary), masked.slice(boundary)];
  }
}

function printedForms(value: string): string[] {
  const bytes = Buffer.from(value);
  // Inside a longer text, such as "user:secret", the secret can start at any of base64's three alignments.
  const base64 = [0, 1, 2].map((skipped) => bytes.subarray(skipped)).filter((rest) => rest.length >= SHORTEST_SECRET);
  const wholeGroups = base64.map((rest) => rest.subarray(0, rest.length - (rest.length % 3)));
  const uriEncoded = encodeURIComponent(value.toWellFormed());
  return [
    value,
    ...[...base64, ...wholeGroups.filter((groups) => groups.length >= 6)].map((part) => part.toString("base64")),
    JSON.stringify(value).slice(1, -1),
    uriEncoded,
    uriEncoded.replace(/[!'()*]/g, (character) => `%${character.charCodeAt(0).toString(16).toUpperCase()}`),
    value.replace(/[&<>"']/g, (character) => XML_ESCAPES[character] ?? character),
    value.replaceAll('"', '\\"'),
    value.replaceAll("'", "''"),
    ...(/^".{7,}"$/s.test(value) ? [value.slice(1, -1)] : []),
    // PowerShell breaks a line that it quotes in an error at an ampersand.
    ...value.split("&").filter((part) => part.length >= 6),
  ];
}
