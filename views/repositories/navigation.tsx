// What the pages of a repository's files have above them.
import { Fragment, type VNode } from "preact";
import type { RepositoryHeader } from "../viewer.ts";
import { placeAddress, type RefAndPath } from "./links.ts";

export function Breadcrumbs({
  header,
  place: { ref, path = "" },
}: {
  header: RepositoryHeader;
  place: RefAndPath;
}): VNode {
  const folders = path.split("/");
  const last = folders.pop();
  return (
    <h1 class="breadcrumbs grow">
      {[header.name, ...folders].map((name, depth) => (
        <Fragment key={depth}>
          <a href={placeAddress(header, "tree", { ref, path: folders.slice(0, depth).join("/") })}>{name}</a>
          <span class="muted"> / </span>
        </Fragment>
      ))}
      {last}
    </h1>
  );
}

export function SearchLinks({ header, at }: { header: RepositoryHeader; at: string }): VNode {
  return (
    <>
      <FinderLink header={header} at={at} />
      <a
        class="button"
        href={`${header.path}/search?${new URLSearchParams({ ref: at })}`}
        data-shortcut="/"
        aria-keyshortcuts="/"
      >
        Search code
      </a>
    </>
  );
}

export function FinderLink({ header, at }: { header: RepositoryHeader; at: string }): VNode {
  return (
    <a class="button" href={placeAddress(header, "find", { ref: at })} data-shortcut="t" aria-keyshortcuts="t">
      Go to file
    </a>
  );
}
