import { Fragment, type VNode } from "preact";
import { count } from "../../src/common/words.ts";
import type { FileMatch, LineMatch } from "../../src/forge/code-search/excerpts.ts";
import type { OutputOf } from "../../src/operations/operation.ts";
import type { searchCode } from "../../src/operations/repositories/code-search.ts";
import { Empty, useAddress } from "../components/blocks.tsx";
import { Field } from "../components/form.tsx";
import { RepositoryLayout } from "../components/layout.tsx";
import { SearchProblem } from "../issues/rows.tsx";
import { SearchExamples } from "../issues/search.tsx";
import type { RepositoryHeader } from "../viewer.ts";
import { sourceAddress } from "./file.tsx";
import { FinderLink } from "./navigation.tsx";

type Found = OutputOf<typeof searchCode>;
type SearchProps = { header: RepositoryHeader; q: string; at: string; found?: Found | { problem: string } };

const EXAMPLES = {
  "cart total()": "Files that have both, in any case",
  '"is empty"': "A phrase",
  "/fn \\w+_test/": "A regular expression",
  "retry path:src/ -path:*.md": "Only some files",
};

export function CodeSearchPage({ header, q, at, found }: SearchProps): VNode {
  return (
    <RepositoryLayout header={header} tab="Code" title="Search code">
      <div class="heading">
        <h1>Search code</h1>
        <FinderLink header={header} at={at} />
      </div>
      <form class="filters code-search" method="get" action={`${header.path}/search`} aria-label="Search code">
        <Field label="Words and filters" name="q" value={q} autofocus={!q} />
        <Field label="Branch, tag or commit" name="ref" value={at} suggests="refs" />
        <button type="submit">Search</button>
      </form>
      {found && ("problem" in found ? <SearchProblem {...found} /> : <Results header={header} found={found} />)}
      {(!found || "problem" in found) && <SearchExamples examples={EXAMPLES} />}
    </RepositoryLayout>
  );
}

function Results({ header, found }: { header: RepositoryHeader; found: Found }): VNode {
  const addressWith = useAddress();
  const { ref, files, next, large_files, out_of_time, truncated } = found;
  return (
    <>
      {out_of_time && (
        <p class="notice">Time ran out before every file was searched. Search further, or narrow it with path:.</p>
      )}
      {truncated && <p class="notice">This commit has too many files, so the last of them are not searched.</p>}
      {files.map((file) => (
        <MatchingFile key={file.path} address={sourceAddress(header, ref, file.path)} file={file} />
      ))}
      {files.length === 0 && !out_of_time && (
        <Empty title="Nothing matches" guide="browsing">
          <p>Try fewer words, or another branch.</p>
        </Empty>
      )}
      {large_files > 0 && <p class="muted">Not searched: {count(large_files, "file")} over 1 MiB.</p>}
      {next && (
        <p>
          <a class="button" rel="next" href={addressWith({ cursor: next })}>
            Search further
          </a>
        </p>
      )}
    </>
  );
}

function MatchingFile({ address, file: { path, lines, more } }: { address: string; file: FileMatch }): VNode {
  return (
    <section class="card code-match">
      <header>
        <h2>
          <a href={`${address}#L${lines[0]?.number ?? 1}`}>{path}</a>
        </h2>
      </header>
      <table class="source">
        <tbody>
          {lines.map((line) => (
            <tr key={line.number}>
              <td class="number">
                <a href={`${address}#L${line.number}`}>{line.number}</a>
              </td>
              <td class="text">
                <MarkedText {...line} />
              </td>
            </tr>
          ))}
        </tbody>
      </table>
      {more && <p class="omission">More lines match. Open the file to see them.</p>}
    </section>
  );
}

function MarkedText({ text, marks }: LineMatch): VNode {
  return (
    <>
      {marks.map(({ start, end }, index) => (
        <Fragment key={start}>
          {text.slice(marks[index - 1]?.end ?? 0, start)}
          <mark>{text.slice(start, end)}</mark>
        </Fragment>
      ))}
      {text.slice(marks.at(-1)?.end ?? 0)}
    </>
  );
}
