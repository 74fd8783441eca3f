// Every changed file, by folder, each leading to its place on whichever page has it.
import type { VNode } from "preact";
import { count } from "../../src/common/words.ts";
import type { ChangedFile } from "../../src/git/diff.ts";
import type { DiffPage } from "../../src/git/diff-page.ts";
import { useAddress } from "../components/blocks.tsx";
import { InSlices } from "../components/pacing.tsx";
import { fileAnchor } from "./anchors.ts";
import type { DiffHooks } from "./hooks.ts";

// Deeper folders stay part of their files' names.
const DEEPEST = 12;

/** `names` is what is left of its path below the folder that is being drawn. */
type Leaf = { file: ChangedFile; names: string[]; address: string };

export function usePageAddress(): (page: number) => string {
  const addressWith = useAddress();
  return (page) => {
    return addressWith({ page, path: undefined, side: undefined, line: undefined, start: undefined, show: undefined });
  };
}

export function FileTree({ diff, hooks }: { diff: DiffPage; hooks: DiffHooks }): VNode {
  const addressOf = usePageAddress();
  const leaves = diff.pages.flatMap((files, index) => {
    const page = index + 1 === diff.page ? "" : addressOf(index + 1);
    return files.map((file) => ({ file, names: file.path.split("/"), address: `${page}#${fileAnchor(file.path)}` }));
  });
  return (
    <nav class="file-tree" aria-label="Changed files">
      <a class="skip-link" href="#diff-files">
        Skip the list of files
      </a>
      <Entries leaves={leaves} hooks={hooks} depth={0} />
    </nav>
  );
}

function Entries({ leaves, hooks, depth }: { leaves: Leaf[]; hooks: DiffHooks; depth: number }): VNode {
  const groups = Map.groupBy(leaves, (leaf) => (leaf.names.length > 1 && depth < DEEPEST ? leaf.names[0] : leaf));
  return (
    <ul>
      <InSlices
        items={[...groups]}
        draw={([group, members]) => {
          if (typeof group === "object") return <FileLink key={group.file.path} leaf={group} hooks={hooks} />;
          const folders = sharedFolders(members);
          const inside = members.map((leaf) => ({ ...leaf, names: leaf.names.slice(folders.length) }));
          return (
            <li key={group}>
              <details open>
                <summary>{folders.join("/")}</summary>
                <Entries leaves={inside} hooks={hooks} depth={depth + 1} />
              </details>
            </li>
          );
        }}
      />
    </ul>
  );
}

/** A folder that holds only one other is drawn as one with it. */
function sharedFolders(leaves: Leaf[]): string[] {
  const names = leaves[0]?.names ?? [];
  const end = names.findIndex((name, index) => {
    return leaves.some((leaf) => leaf.names[index] !== name || leaf.names.length === index + 1);
  });
  return names.slice(0, end);
}

function FileLink({ leaf: { file, names, address }, hooks }: { leaf: Leaf; hooks: DiffHooks }): VNode {
  const threads = hooks.countThreads?.(file) ?? 0;
  return (
    <li>
      <a href={address} class={file.status} title={`${file.path}, ${file.status}`}>
        <span class="grow clip">{names.join("/")}</span>
        {threads > 0 && (
          <span class="badge" role="img" aria-label={count(threads, "open thread")}>
            {threads}
          </span>
        )}
        {hooks.isViewed?.(file) && (
          <span class="viewed-mark" role="img" aria-label="viewed">
            ✓
          </span>
        )}
      </a>
    </li>
  );
}
