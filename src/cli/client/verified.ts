import { refuse } from "../../common/refusal.ts";
import { byteSize } from "../../common/sizes.ts";
import { quote } from "../../common/words.ts";
import { showProgress } from "../terminal.ts";

/** Passes a download on, showing how far it is, and refuses at the end unless it matches its checksum. */
export async function* verified(
  parts: AsyncIterable<Uint8Array> | Uint8Array[],
  { name, size, sha256 }: { name: string; size: number; sha256: string },
): AsyncGenerator<Uint8Array> {
  const hash = new Bun.SHA256();
  let received = 0;
  for await (const part of parts) {
    hash.update(part);
    received += part.length;
    showProgress(`${name}: ${byteSize(received)} of ${byteSize(size)}`);
    yield part;
  }
  if (hash.digest("hex") !== sha256) refuse("conflict", `${quote(name)} arrived damaged. Download it again.`);
}
