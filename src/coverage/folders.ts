import { Pacer } from "../common/pacing.ts";
import type { Totals } from "./lines.ts";

export type FolderEntry = Totals & { path: string; type: "dir" | "file" };

/** What is directly in the folder, with the most uncovered lines first. The top folder is the empty path. */
export async function listFolder(byFile: Map<string, Totals>, folder: string): Promise<FolderEntry[]> {
  const prefix = folder && `${folder}/`;
  const entries = new Map<string, FolderEntry>();
  const pacer = new Pacer();
  for (const [file, { covered, total }] of byFile) {
    if (!file.startsWith(prefix)) continue;
    const slash = file.indexOf("/", prefix.length);
    const path = slash < 0 ? file : file.slice(0, slash);
    const entry = entries.getOrInsert(path, { path, type: slash < 0 ? "file" : "dir", covered: 0, total: 0 });
    entry.covered += covered;
    entry.total += total;
    if (pacer.isDue) await pacer.pause();
  }
  const uncovered = ({ covered, total }: Totals): number => total - covered;
  return [...entries.values()].sort((a, b) => uncovered(b) - uncovered(a) || (a.path < b.path ? -1 : 1));
}
