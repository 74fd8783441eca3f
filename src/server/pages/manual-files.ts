// The files of `docs/`, which the compiled binary carries.
import { readdirSync } from "node:fs";
import { join } from "node:path";
import type { ManualSection } from "../../../views/manual/manual.tsx";

const FOLDER = join(import.meta.dir, Bun.isStandaloneExecutable ? "." : "../../..", "docs");
const MOST_MATCHES = 50;

let paths: string[] | undefined;

function listPaths(): string[] {
  paths ??= readdirSync(FOLDER, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map(({ parentPath, name }) => join(parentPath, name).slice(FOLDER.length + 1))
    .sort();
  return paths;
}

export function findManualFile(path: string): Bun.BunFile | undefined {
  return listPaths().includes(path) ? Bun.file(join(FOLDER, path)) : undefined;
}

export function titleOf(markdown: string): string {
  return /^#+ (.*)/.exec(markdown)?.[1] ?? "Manual";
}

/** The sections that have every word, with those that have them in their heading first. */
export async function searchManual(query: string): Promise<ManualSection[]> {
  const words = query.toLowerCase().split(/\s+/).slice(0, 20);
  const hasAll = (text: string): boolean => words.every((word) => text.toLowerCase().includes(word));
  const found: ManualSection[] = [];
  for (const page of listPaths().filter((path) => path.endsWith(".md"))) {
    const markdown = await Bun.file(join(FOLDER, page)).text();
    for (const section of markdown.split(/^(?=#{2,} )/m).filter(hasAll)) {
      const lines = section.split("\n").slice(1).filter(Boolean);
      const excerpt = lines.find(hasAll) ?? lines[0] ?? "";
      found.push({ page, pageTitle: titleOf(markdown), heading: titleOf(section), excerpt });
    }
  }
  const rank = ({ heading }: ManualSection): number => (hasAll(heading) ? 0 : 1);
  return found.sort((a, b) => rank(a) - rank(b)).slice(0, MOST_MATCHES);
}
