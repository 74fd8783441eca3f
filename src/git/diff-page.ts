// One page of a diff: all the files are listed, and some have their patches.
import {
  type ChangedFile,
  type Changes,
  changedLines,
  type FileDiff,
  listChanges,
  loadPatches,
  MOST_PATCH_LINES,
  type PatchOptions,
} from "./diff.ts";
import { generatedAmong } from "./generated-files.ts";

const PAGE_FILES = 50;
const PAGE_LINES = 3000;

export type DiffPage = Changes & {
  /** The files of each page, in order. */
  pages: ChangedFile[][];
  /** Counted from 1. */
  page: number;
  shown: FileDiff[];
  /** The paths of those on this page that a program wrote. */
  generated: Set<string>;
};

/** `attributesAt` is the commit whose `.gitattributes` count, if not the base's. */
export type PageChoice = PatchOptions & { page?: number; path?: string; attributesAt?: string };

/** A page ends when it has enough files or enough lines. */
function paginate(files: ChangedFile[]): ChangedFile[][] {
  const pages: ChangedFile[][] = [];
  let lines = 0;
  for (const file of files) {
    const weight = changedLines(file) > MOST_PATCH_LINES ? 0 : changedLines(file);
    const current = pages.at(-1);
    const fits = current && current.length < PAGE_FILES && lines + weight <= PAGE_LINES;
    if (fits) current.push(file);
    else pages.push([file]);
    lines = fits ? lines + weight : weight;
  }
  return pages;
}

/** The page that holds `path` if it is given, otherwise the nearest one to `page`. */
export async function loadDiffPage(
  directory: string,
  base: string | undefined,
  head: string,
  wanted: PageChoice = {},
): Promise<DiffPage> {
  const changes = await listChanges(directory, base, head);
  const pages = paginate(changes.files);
  const holding = pages.findIndex((files) => files.some(({ path }) => path === wanted.path)) + 1;
  const page = holding || Math.max(1, Math.min(Math.trunc(wanted.page || 1), pages.length));
  const files = pages[page - 1] ?? [];
  const [shown, generated] = await Promise.all([
    loadPatches(directory, { base, head }, files, wanted),
    generatedAmong(
      directory,
      wanted.attributesAt ?? base ?? head,
      files.map(({ path }) => path),
    ),
  ]);
  return { ...changes, pages, page, shown, generated };
}
