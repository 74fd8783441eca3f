import type { VNode } from "preact";
import { count } from "../../src/common/words.ts";
import { MOST_LISTED_FILES } from "../../src/git/diff.ts";
import type { DiffPage } from "../../src/git/diff-page.ts";
import { Empty, useAddress } from "../components/blocks.tsx";
import { Paced } from "../components/pacing.tsx";
import { useViewer } from "../viewer.ts";
import { type DiffChoices, readDiffChoices } from "./choices.ts";
import { FileCard, LineCounts } from "./file.tsx";
import { FileTree, usePageAddress } from "./file-tree.tsx";
import type { DiffHooks } from "./hooks.ts";
import { createSteppedPainter } from "./syntax.ts";
import { createWordMarker } from "./words.ts";

const KEYS = {
  "j k": "Next and previous file",
  "n p": "Next and previous thread or annotation",
  v: "Mark the file as viewed, and go on",
  r: "Reply in the thread",
  "?": "These keys",
};

/** A page of a diff. Its links change the page's own address: see `DiffChoices`. */
export function Diff({ diff, hooks = {} }: { diff: DiffPage; hooks?: DiffHooks }): VNode {
  const choices = readDiffChoices(useViewer().address);
  const shared = { choices, hooks, paint: createSteppedPainter(), markWords: createWordMarker() };
  if (diff.files.length === 0 && !diff.isCut) {
    return (
      <Empty title="No files changed">
        <p>Both sides have the same contents.</p>
        {hooks.inToolbar}
      </Empty>
    );
  }
  return (
    <section class="diff stack" aria-label="Changes">
      <Toolbar diff={diff} hooks={hooks} choices={choices} />
      {diff.isCut && (
        <p class="notice">
          More than {count(MOST_LISTED_FILES, "file")} changed, so not all are listed. Fetch the commit to see them.
        </p>
      )}
      <div class="diff-body">
        {diff.files.length > 1 && <FileTree diff={diff} hooks={hooks} />}
        <div class="stack" id="diff-files">
          <Pager diff={diff} />
          {diff.shown.map((file) => (
            <Paced
              key={file.path}
              draw={() => <FileCard file={file} isGenerated={diff.generated.has(file.path)} {...shared} />}
            />
          ))}
          <Pager diff={diff} />
        </div>
      </div>
    </section>
  );
}

function Toolbar({ diff, hooks, choices }: { diff: DiffPage; hooks: DiffHooks; choices: DiffChoices }): VNode {
  const addressWith = useAddress();
  const { isSplit, ignoresSpace } = choices;
  const total = (key: "additions" | "deletions"): number => diff.files.reduce((sum, file) => sum + file[key], 0);
  const viewed = hooks.isViewed ? diff.files.filter(hooks.isViewed).length : 0;
  return (
    <div class="diff-toolbar">
      <span class="grow">
        <span class="title">{count(diff.files.length, "file")} changed</span>{" "}
        <LineCounts additions={total("additions")} deletions={total("deletions")} />
        {viewed > 0 && <span class="muted"> · {viewed} viewed</span>}
      </span>
      <details class="popover from-right diff-keys needs-script wide-only">
        <summary class="muted">Keys</summary>
        <dl class="card">
          {Object.entries(KEYS).map(([keys, meaning]) => (
            <div key={keys}>
              <dt>
                {keys.split(" ").map((key) => (
                  <kbd key={key}>{key}</kbd>
                ))}
              </dt>
              <dd>{meaning}</dd>
            </div>
          ))}
        </dl>
      </details>
      <nav class="segments" aria-label="White space">
        <a href={addressWith({ w: ignoresSpace ? undefined : 1 })} aria-current={ignoresSpace ? "true" : undefined}>
          {ignoresSpace ? "Ignoring white space" : "Ignore white space"}
        </a>
      </nav>
      <nav class="segments" aria-label="Layout">
        <a href={addressWith({ diff: undefined })} aria-current={isSplit ? undefined : "true"}>
          Unified
        </a>
        <a href={addressWith({ diff: "split" })} aria-current={isSplit ? "true" : undefined}>
          Split
        </a>
      </nav>
      {hooks.inToolbar}
    </div>
  );
}

function Pager({ diff: { page, pages } }: { diff: DiffPage }): VNode | null {
  const addressOf = usePageAddress();
  if (pages.length < 2) return null;
  return (
    <nav class="actions" aria-label="Pages of files">
      <span class="muted grow">
        Page {page} of {pages.length}
      </span>
      {page > 1 && (
        <a class="button" rel="prev" href={addressOf(page - 1)}>
          Previous files
        </a>
      )}
      {page < pages.length && (
        <a class="button" rel="next" href={addressOf(page + 1)}>
          Next files
        </a>
      )}
    </nav>
  );
}
