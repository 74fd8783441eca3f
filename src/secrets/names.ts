import { refuse } from "../common/refusal.ts";
import { KIB } from "../common/sizes.ts";
import { quote } from "../common/words.ts";

export const LARGEST_VALUE_BYTES = 48 * KIB;

/** Checks a secret or variable against GitHub's rules, and returns its name as it is stored. */
export function checkNameAndValue(name: string, value: string): string {
  if (!/^[a-z_]\w{0,199}$/i.test(name)) {
    refuse("invalid", `${quote(name)} is not a valid name. Use letters, digits and _, and do not start with a digit.`);
  }
  if (/^GITHUB_/i.test(name)) refuse("invalid", "Names that start with GITHUB_ are reserved. Choose another.");
  if (Buffer.byteLength(value) > LARGEST_VALUE_BYTES) refuse("too_large", "The value is over the limit of 48 KiB.");
  return name.toUpperCase();
}
