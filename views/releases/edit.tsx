import type { ComponentChildren, VNode } from "preact";
import { byteSize } from "../../src/common/sizes.ts";
import type { ReleaseSummary } from "../../src/operations/releases/shapes.ts";
import { Card } from "../components/blocks.tsx";
import { FoldedForm } from "../components/folded-form.tsx";
import { Checkbox, Field, Form } from "../components/form.tsx";
import { RepositoryLayout } from "../components/layout.tsx";
import { MarkdownArea } from "../components/markdown-area.tsx";
import type { RepositoryHeader } from "../viewer.ts";
import { AssetRow } from "./releases.tsx";

export function NewReleasePage({
  header,
  tag,
  target,
}: {
  header: RepositoryHeader;
  tag?: string;
  target: string;
}): VNode {
  return (
    <RepositoryLayout header={header} tab="Releases" title="New release">
      <h1>New release</h1>
      <ReleaseForm release={{ tag, target, draft: true }}>
        <Checkbox label="Add the pull requests merged since the last release to the notes" name="generate_notes" />
        <small>To attach files before anybody sees it, save a draft first.</small>
      </ReleaseForm>
    </RepositoryLayout>
  );
}

type EditProps = { header: RepositoryHeader; release: ReleaseSummary; largestFile: number };

export function EditReleasePage({ header, release, largestFile }: EditProps): VNode {
  const title = `Edit ${release.draft ? "the draft of " : ""}${release.tag}`;
  return (
    <RepositoryLayout header={header} tab="Releases" title={title}>
      <h1>{title}</h1>
      <ReleaseForm release={release} />
      <Card title="Files">
        <ul class="rows file-rows">
          {release.assets.map((asset) => (
            <AssetRow key={asset.id} asset={asset} canDelete />
          ))}
        </ul>
        <Form name="upload" class="fields" takesFiles>
          <Field
            label="Add a file"
            name="file"
            type="file"
            hint={`Up to ${byteSize(largestFile)} from this page. A larger one goes through the API.`}
            required
          />
          <div>
            <button type="submit">Upload</button>
          </div>
        </Form>
      </Card>
      <FoldedForm summary="Delete this release" name="delete">
        <div>
          <button type="submit" class="danger">
            Delete the release and its files
          </button>
        </div>
      </FoldedForm>
    </RepositoryLayout>
  );
}

function ReleaseForm({ release, children }: { release: Partial<ReleaseSummary>; children?: ComponentChildren }): VNode {
  const { id, tag, target, name, body, prerelease, draft } = release;
  return (
    <Form name="save" saved={id ? { tag, target, name, body, prerelease, draft } : undefined} class="card fields">
      <div class="tiles">
        <Field label="Tag" name="tag" value={tag} suggests="tags" hint="An existing tag, or a new one." required />
        <Field
          label="Branch or commit"
          name="target"
          value={target}
          suggests="branches"
          hint="Where a new tag is created."
        />
      </div>
      <Field label="Title" name="name" value={name} />
      <MarkdownArea label="Notes" name="body" value={body} rows={10} />
      <Checkbox label="This is a pre-release" name="prerelease" checked={prerelease} />
      {children}
      {/* The first button is the one that Enter presses, so it is never the one that publishes. */}
      <div class="actions">
        <button type="submit" name="draft" value={String(draft)} class={draft ? undefined : "primary"}>
          {draft ? "Save the draft" : "Save"}
        </button>
        {draft && (
          <button type="submit" name="draft" value="false" class="primary">
            Publish
          </button>
        )}
      </div>
    </Form>
  );
}
