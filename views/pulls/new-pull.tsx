import type { VNode } from "preact";
import { encodePath } from "../../src/common/links.ts";
import type { OutputOf } from "../../src/operations/operation.ts";
import type { prepareProposal } from "../../src/operations/pulls/pulls.ts";
import { Empty } from "../components/blocks.tsx";
import { Checkbox, Field, Form } from "../components/form.tsx";
import { RepositoryLayout } from "../components/layout.tsx";
import { MarkdownArea } from "../components/markdown-area.tsx";
import { Picker } from "../components/picker.tsx";
import type { RepositoryHeader } from "../viewer.ts";

type NewPullProps = OutputOf<typeof prepareProposal> & { header: RepositoryHeader; base: string; head?: string };

export function NewPullPage({ header, base, head, bases, heads, forks, title, body }: NewPullProps): VNode {
  const canCompare = head !== undefined && heads.includes(head);
  return (
    <RepositoryLayout header={header} tab="Pull requests" title="New pull request">
      <h1>New pull request</h1>
      {forks.map(({ name, default_branch }) => (
        <p key={name} class="muted">
          This proposes a change to {header.owner}/{header.name}. You can also{" "}
          <a href={`/${name}/pulls/new?${new URLSearchParams({ base: default_branch })}`}>open one within {name}</a>.
        </p>
      ))}
      {heads.length < 2 ? (
        <Empty title="Nothing to propose yet">
          <p>Push a branch to this repository, or to your fork of it.</p>
        </Empty>
      ) : (
        <Form name="open" class="card fields">
          <div class="tiles">
            <Picker
              label="Merge the branch"
              name="head"
              value={head}
              blank="Choose a branch"
              names={heads}
              suggests="branches"
              required
            />
            <Picker label="Into" name="base" value={base} names={bases} suggests="branches" />
          </div>
          <Field label="Title" name="title" value={title} required />
          <MarkdownArea
            label="Description"
            name="body"
            value={body}
            rows={10}
            hint='"Fixes #12" closes that issue when this lands on the default branch.'
          />
          <Checkbox label="Open it as a draft" name="draft" hint="A draft cannot be merged." />
          <div class="actions">
            <button type="submit" class="primary">
              Open the pull request
            </button>
            {canCompare && <a href={`${header.path}/compare/${encodePath(`${base}...${head}`)}`}>See the changes</a>}
          </div>
        </Form>
      )}
    </RepositoryLayout>
  );
}
