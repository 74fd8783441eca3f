// The files of `docs/`, which the compiled binary carries.
import { readdirSync } from "node:fs";
import { join } from "node:path";
import type { ManualSection } from "../../../views/manual/manual.tsx";

const FOLDER = join(import.meta.dir, Bun.isStandaloneExecutable ? "." : "../../..", "docs");
const MOST_MATCHES = 50;
const MOST_WORDS = 20;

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

async function readSections(): Promise<(Omit<ManualSection, "excerpt"> & { text: string; lines: string[] })[]> {
  const sections = [];
  for (const page of listPaths().filter((path) => path.endsWith(".md"))) {
    const markdown = await Bun.file(join(FOLDER, page)).text();
    for (const text of markdown.split(/^(?=#{2,} )/m)) {
      const lines = text.split("\n").slice(1).filter(Boolean);
      sections.push({ page, pageTitle: titleOf(markdown), heading: titleOf(text), text, lines });
    }
  }
  return sections;
}

/**
 * The sections that have every word, with those that have them in their heading first. A pasted error has names that the
 * manual has not, so ahead of those come the errors that are quoted with most of the words.
 */
export async function searchManual(query: string): Promise<ManualSection[]> {
  const typed = query.toLowerCase().split(/\s+/).slice(0, MOST_WORDS);
  const words = typed.map((word) => word.replace(/^["“'(]+|["”'),.:]+$/g, "") || word);
  const countIn = (text: string): number => words.filter((word) => text.toLowerCase().includes(word)).length;
  const hasAll = (text: string): boolean => countIn(text) === words.length;
  const isLikeError = (line: string): boolean => line.startsWith("> ") && countIn(line) > Math.max(words.length / 2, 2);

  const found = (await readSections()).flatMap(({ text, lines, ...section }) => {
    const [error] = lines.filter(isLikeError).sort((a, b) => countIn(b) - countIn(a));
    if (error) return [{ ...section, excerpt: error.slice("> ".length), rank: -countIn(error) }];
    if (!hasAll(text)) return [];
    return [{ ...section, excerpt: lines.find(hasAll) ?? lines[0] ?? "", rank: hasAll(section.heading) ? 0 : 1 }];
  });
  return found.sort((a, b) => a.rank - b.rank).slice(0, MOST_MATCHES);
}
