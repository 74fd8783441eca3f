import { createInterface } from "node:readline/promises";
import { Writable } from "node:stream";

/** From a pipe, all of it but the last line break. On a terminal, one line that is not shown as it is typed. */
export async function readHidden(prompt: string): Promise<string> {
  if (!process.stdin.isTTY) return (await Bun.stdin.text()).replace(/\r?\n$/, "");
  const nowhere = new Writable({ write: (_chunk, _encoding, done) => done() });
  const reader = createInterface({ input: process.stdin, output: nowhere, terminal: true });
  process.stderr.write(prompt);
  try {
    return await reader.question("");
  } catch {
    // Ctrl+C or Ctrl+D.
    return process.exit(130);
  } finally {
    reader.close();
    process.stderr.write("\n");
  }
}
