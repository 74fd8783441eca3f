import { refuse } from "./refusal.ts";
import { quote } from "./words.ts";

const BYTE_ORDER_MARKS: Record<string, Bun.Encoding> = { efbbbf: "utf-8", fffe: "utf-16le", feff: "utf-16be" };
const XML_DECLARATION = /^\s*<\?xml[^>]*\sencoding\s*=\s*["']([\w.-]+)["']/;

/** From a file's first bytes. The byte order mark decides, then the XML declaration. With neither, it is UTF-8. */
export function encodingOf(head: Uint8Array): Bun.Encoding {
  const marked = Object.entries(BYTE_ORDER_MARKS).find(([mark]) => head.toHex().startsWith(mark));
  if (marked) return marked[1];
  if (head.subarray(0, 2).includes(0)) {
    refuse(
      "invalid",
      "The report starts with a zero byte, as UTF-16 does, but has no byte order mark. Save it as UTF-8.",
    );
  }
  const [, declared = "utf-8"] = XML_DECLARATION.exec(new TextDecoder().decode(head)) ?? [];
  if (/^utf-16/i.test(declared)) {
    refuse(
      "invalid",
      `The report declares ${quote(declared)}, but is not saved that way. Correct its XML declaration.`,
    );
  }
  try {
    return new TextDecoder(declared as Bun.Encoding).encoding as Bun.Encoding;
  } catch {
    return refuse("invalid", `The report declares the unknown encoding ${quote(declared)}. Save it as UTF-8.`);
  }
}
