import type { VNode } from "preact";
import { byteSize } from "../../src/common/sizes.ts";
import { count } from "../../src/common/words.ts";
import type { OutputOf } from "../../src/operations/operation.ts";
import type { CommitHeadline, listLastCommits } from "../../src/operations/repositories/authorship.ts";
import type { Entry } from "../../src/operations/repositories/contents.ts";
import { useAddress } from "../components/blocks.tsx";
import { When } from "../components/time.tsx";
import { LinkedText } from "../markdown/linked-text.tsx";
import type { RepositoryHeader } from "../viewer.ts";
import type { Contents } from "./file.tsx";
import { placeAddress, shortRef } from "./links.ts";

export type LastCommits = OutputOf<typeof listLastCommits>;
type FolderProps = { header: RepositoryHeader; folder: Contents; lastCommits?: LastCommits };

const FOLDER = "M1.75 3.25h4.5l1.5 1.75h6.5v8.25h-12.5z";
const FILE = "M3.25 1.75h6l3.5 3.5v9h-9.5zM9 2v3.5h3.5";

export function FolderCard({ header, folder, lastCommits }: FolderProps): VNode {
  const addressWith = useAddress();
  const commits = new Map(lastCommits?.entries.map(({ path, commit }) => [path, commit]));
  const { ref, entries, truncated } = folder;
  const foldersFirst = entries.toSorted((one, other) => Number(isFolder(other)) - Number(isFolder(one)));
  return (
    <section class="card" id="folder">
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
            <small class={entry.type === "file" ? "wide-only" : undefined}>{detailOf(entry)}</small>
            <LastCommit header={header} commit={commits.get(entry.path)} />
          </li>
        ))}
      </ul>
      {lastCommits?.pending && (
        <p class="omission without-script">
          <a href={addressWith({ last_commits: 1 })} rel="nofollow" data-last-commits>
            Show each entry's last commit
          </a>
        </p>
      )}
      {lastCommits?.truncated && (
        <p class="omission">Some entries last changed too far back to look up here. Open one to see its commit.</p>
      )}
      {entries.length === 0 && <p class="omission">This commit has no files.</p>}
      {truncated && (
        <p class="omission">Only the first {count(entries.length, "entry", "entries")} are shown. Clone to see all.</p>
      )}
    </section>
  );
}

function LastCommit({ header, commit }: { header: RepositoryHeader; commit?: CommitHeadline }): VNode {
  return (
    <div class="last-commit">
      {commit && (
        <>
          <span class="grow clip wide-only">
            <LinkedText
              text={commit.subject || "(no message)"}
              repositoryPath={header.path}
              href={`${header.path}/commit/${commit.sha}`}
            />
          </span>
          <When time={commit.date} />
        </>
      )}
    </div>
  );
}

function isFolder({ type }: Entry): boolean {
  return type === "dir" || type === "submodule";
}

function detailOf({ type, sha, size }: Entry): string {
  return { dir: "", file: byteSize(size), symlink: "symbolic link", submodule: `submodule at ${shortRef(sha)}` }[type];
}
