// Artifacts that a page may draw. The name and the stated type are the job's word, so only the bytes count.

import { refuse } from "../../common/refusal.ts";
import { quote } from "../../common/words.ts";
import type { Content } from "../../store/content.ts";

// Not SVG, which can hold script.
const SIGNATURES: Record<string, RegExp> = {
  "image/png": /^89504e470d0a1a0a/,
  "image/jpeg": /^ffd8ff/,
  "image/gif": /^47494638(37|39)61/,
  "image/webp": /^52494646.{8}57454250/,
};

export async function imageTypeOf(name: string, content: Content): Promise<string> {
  const start = (await new Response(content.slice(0, 12).stream()).bytes()).toHex();
  const [type] = Object.entries(SIGNATURES).find(([, signature]) => signature.test(start)) ?? [];
  return type ?? refuse("invalid", `The artifact ${quote(name)} is not a PNG, JPEG, GIF or WebP image.`);
}
