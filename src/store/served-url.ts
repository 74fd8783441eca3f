// An address that came from a flag is in no settings file, and `admin` commands need it for the links that they print.
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { App } from "./app.ts";

const FILE = "server.url";

export function recordServedUrl({ folder, url }: App): void {
  if (lastServedUrl(folder) !== url) writeFileSync(join(folder, FILE), url);
}

export function lastServedUrl(folder: string): string | undefined {
  const path = join(folder, FILE);
  return (existsSync(path) && readFileSync(path, "utf8")) || undefined;
}
