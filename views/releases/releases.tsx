import type { VNode } from "preact";
import { byteSize } from "../../src/common/sizes.ts";
import type { AssetSummary, ReleaseSummary } from "../../src/operations/releases/shapes.ts";
import { Empty, NextPage } from "../components/blocks.tsx";
import { ActionButton } from "../components/form.tsx";
import { RepositoryLayout } from "../components/layout.tsx";
import { When } from "../components/time.tsx";
import { Markdown } from "../markdown/markdown.tsx";
import { placeAddress } from "../repositories/links.ts";
import { ArchiveLinks } from "../repositories/refs.tsx";
import { relativeTo } from "../repositories/relative-addresses.ts";
import type { RepositoryHeader } from "../viewer.ts";

type Setting = { header: RepositoryHeader; canPublish: boolean };
type ListProps = Setting & { releases: ReleaseSummary[]; next: string | null };

export function ReleasesPage({ releases, next, ...setting }: ListProps): VNode {
  const { header, canPublish } = setting;
  return (
    <RepositoryLayout header={header} tab="Releases" title="Releases">
      <div class="heading">
        <h1>Releases</h1>
        <div class="actions">
          <a class="button" href={`${header.path}/tags`}>
            Tags
          </a>
          {canPublish && (
            <a class="button primary" href={`${header.path}/releases/new`}>
              New release
            </a>
          )}
        </div>
      </div>
      {releases.map((release) => (
        <Release key={release.id} release={release} {...setting} />
      ))}
      {releases.length === 0 && (
        <Empty title="No releases yet" guide="releases">
          <p>A release is a tag with notes and files. Publish one here, or from a workflow that runs on a tag.</p>
        </Empty>
      )}
      <NextPage cursor={next} />
    </RepositoryLayout>
  );
}

export function ReleasePage(props: Setting & { release: ReleaseSummary }): VNode {
  const title = props.release.name || props.release.tag;
  return (
    <RepositoryLayout header={props.header} tab="Releases" title={title}>
      <h1 class="unseen">{title}</h1>
      <Release {...props} />
    </RepositoryLayout>
  );
}

/** A relative address leads to the tag's files. One that starts with a slash, as an attachment's does, is the server's. */
function Notes({ header, text, tagRef }: Pick<Setting, "header"> & { text: string; tagRef: string }): VNode {
  const { resolveLink, resolveImage } = relativeTo(header, { ref: tagRef, path: "" });
  return (
    <Markdown
      kind="comment"
      text={text}
      repositoryPath={header.path}
      resolveLink={(address) => (address.startsWith("/") ? address : resolveLink(address))}
      resolveImage={(address) => (address.startsWith("/") ? address : resolveImage(address))}
    />
  );
}

function Release({ header, canPublish, release }: Setting & { release: ReleaseSummary }): VNode {
  const { id, tag, name, body, draft } = release;
  const ref = `refs/tags/${tag}`;
  return (
    <article class="card release">
      <header>
        <div class="grow">
          <h2>
            <a class="title" href={new URL(release.url).pathname}>
              {name || tag}
            </a>
          </h2>
          <div class="meta">
            {draft && <span class="badge">draft</span>}
            {release.prerelease && <span class="badge warning">pre-release</span>}
            {release.latest && <span class="badge success">latest</span>}
            <code class="ref">{draft ? tag : <a href={placeAddress(header, "tree", { ref })}>{tag}</a>}</code>
            <span>{release.author}</span>
            <When time={release.published_at ?? release.created_at} />
          </div>
        </div>
        {canPublish && (
          <a class="button" href={`${header.path}/releases/edit/${id}`}>
            Edit
          </a>
        )}
      </header>
      {body && <Notes header={header} text={body} tagRef={ref} />}
      <ul class="rows file-rows">
        {release.assets.map((asset) => (
          <AssetRow key={asset.id} asset={asset} />
        ))}
        {!draft && (
          <li>
            <span class="grow">Source code</span>
            <ArchiveLinks header={header} name={ref} />
          </li>
        )}
      </ul>
    </article>
  );
}

export function AssetRow({ asset, canDelete }: { asset: AssetSummary; canDelete?: boolean }): VNode {
  return (
    <li>
      <span class="grow">
        <a href={new URL(asset.url).pathname}>{asset.name}</a> <span class="muted">{asset.label}</span>
      </span>
      <code class="muted wide-only" title={`sha256:${asset.sha256}`}>
        {asset.sha256.slice(0, 12)}
      </code>
      <span class="size">{byteSize(asset.size)}</span>
      {canDelete && (
        <ActionButton
          name="delete-asset"
          confirm={`Delete ${asset.name}? Links to it stop working, and it cannot be brought back.`}
          values={{ asset: asset.id }}
          tone="danger"
        >
          Delete
        </ActionButton>
      )}
    </li>
  );
}
