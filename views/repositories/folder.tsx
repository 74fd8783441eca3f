import type { VNode } from "preact";
import { byteSize } from "../../src/common/sizes.ts";
import { count } from "../../src/common/words.ts";
import type { Entry } from "../../src/operations/repositories/contents.ts";
import type { RepositoryHeader } from "../viewer.ts";
import type { Contents } from "./file.tsx";
import { placeAddress, shortRef } from "./links.ts";

const FOLDER = "M1.75 3.25h4.5l1.5 1.75h6.5v8.25h-12.5z";
const FILE = "M3.25 1.75h6l3.5 3.5v9h-9.5zM9 2v3.5h3.5";

export function FolderCard({ header, folder }: { header: RepositoryHeader; folder: Contents }): VNode {
  const { ref, entries, truncated } = folder;
  const foldersFirst = entries.toSorted((one, other) => Number(isFolder(other)) - Number(isFolder(one)));
  return (
    <section class="card">
      <ul class="rows compact folder">
        {foldersFirst.map((entry) => (
          <li key={entry.path}>
            <svg class={`entry-icon ${entry.type}`} viewBox="0 0 16 16" role="img">
              <title>{isFolder(entry) ? "Folder" : "File"}</title>
              <path d={isFolder(entry) ? FOLDER : FILE} />
            </svg>
            <a class="grow" href={placeAddress(header, isFolder(entry) ? "tree" : "blob", { ref, path: entry.path })}>
              {entry.name}
            </a>
            <small>{detailOf(entry)}</small>
          </li>
        ))}
      </ul>
      {entries.length === 0 && <p class="omission">This commit has no files.</p>}
      {truncated && (
        <p class="omission">Only the first {count(entries.length, "entry", "entries")} are shown. Clone to see all.</p>
      )}
    </section>
  );
}

function isFolder({ type }: Entry): boolean {
  return type === "dir" || type === "submodule";
}

function detailOf({ type, sha, size }: Entry): string {
  return { dir: "", file: byteSize(size), symlink: "symbolic link", submodule: `submodule at ${shortRef(sha)}` }[type];
}
