// The tokens that `reviewos login` keeps.
import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import * as v from "valibot";
import { refuse } from "../../common/refusal.ts";

const Logins = v.array(v.object({ url: v.pipe(v.string(), v.url()), user: v.string(), token: v.string() }));
export type Login = v.InferOutput<typeof Logins>[number];

export function loginsPath(): string {
  return join(process.env.XDG_CONFIG_HOME || join(homedir(), ".config"), "reviewos", "logins.json");
}

/** The latest first. */
export function readLogins(): Login[] {
  const path = loginsPath();
  if (!existsSync(path)) return [];
  const text = new TextDecoder().decode(readFileSync(path));
  try {
    return v.parse(Logins, JSON.parse(text));
  } catch {
    // The parser's own message would quote a token.
    return refuse("conflict", `${path} is damaged. Delete it, and run reviewos login again.`);
  }
}

export function writeLogins(logins: Login[]): void {
  const path = loginsPath();
  const draft = `${path}.${process.pid}`;
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  writeFileSync(draft, `${JSON.stringify(logins, null, 2)}\n`, { mode: 0o600 });
  renameSync(draft, path);
}
