// A diff as its page's address asks for it, and the images in one.
import { readDiffChoices } from "../../../../views/diff/choices.ts";
import { gitDirectory } from "../../../forge/repositories.ts";
import { type DiffPage, loadDiffPage } from "../../../git/diff-page.ts";
import { type LineRange, revealLines } from "../../../git/reveal-lines.ts";
import { downloadBlob } from "../../../operations/repositories/file-download.ts";
import { downloadResponse } from "../../http/responses.ts";
import type { RepositoryPageContext } from "../context.ts";
import { type Page, repositoryPage } from "../page.ts";

export async function diffBetween(
  context: RepositoryPageContext,
  base: string | undefined,
  head: string,
): Promise<DiffPage> {
  const { app, repository, query, url } = context;
  const wanted = { page: Number(query.page), path: query.path, ignoresSpace: readDiffChoices(url.search).ignoresSpace };
  return withRevealedLines(context, await loadDiffPage(gitDirectory(app, repository), base, head, wanted));
}

/** `discussed` are lines to show besides those that the reader has asked for. */
export async function withRevealedLines(
  { app, repository, url }: RepositoryPageContext,
  diff: DiffPage,
  discussed: (LineRange & { path: string })[] = [],
): Promise<DiffPage> {
  const { rangesIn } = readDiffChoices(url.search);
  const shown = await revealLines(gitDirectory(app, repository), diff.shown, (file) => {
    return [...discussed.filter(({ path }) => path === file.path), ...rangesIn(file.path)];
  });
  return { ...diff, shown };
}

export const DIFF_PAGES: Page[] = [
  repositoryPage({
    path: "/raw-blob/:blob/:name",
    ability: "repository:read",
    render: async ({ call }) => downloadResponse(await call(downloadBlob)),
  }),
];
