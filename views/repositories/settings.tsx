import type { VNode } from "preact";
import type { RepositorySummary } from "../../src/operations/repositories/repository-shapes.ts";
import { Card } from "../components/blocks.tsx";
import { ActionButton, Checkbox, Field, Form, Submit } from "../components/form.tsx";
import { RepositorySettingsLayout } from "../components/settings-layout.tsx";
import type { RepositoryHeader } from "../viewer.ts";
import { type Mirror, MirrorCard } from "./mirror.tsx";

type SettingsProps = { header: RepositoryHeader; repository: RepositorySummary; mirror: Mirror | null };

export function RepositorySettingsPage({ header, repository, mirror }: SettingsProps): VNode {
  return (
    <RepositorySettingsLayout header={header} section="General">
      <Form name="update" class="card fields">
        <Field label="Description" name="description" value={repository.description} />
        <Checkbox
          label="Private"
          name="private"
          checked={repository.private}
          hint="Anybody can read a public repository and its runs."
        />
        <Submit>Save</Submit>
      </Form>
      {mirror && <MirrorCard mirror={mirror} />}
      <div class="card">
        <Form name="default-branch" class="filters padded">
          <Field label="Default branch" name="branch" value={repository.default_branch} required />
          <button type="submit">Change</button>
        </Form>
        <Form name="rename" class="filters padded">
          <Field label="Name (the old one keeps working)" name="name" value={repository.name} required />
          <button type="submit">Rename</button>
        </Form>
      </div>
      <Retirement repository={repository} />
    </RepositorySettingsLayout>
  );
}

function Retirement({ repository: { owner, name, archived } }: Pick<SettingsProps, "repository">): VNode {
  return (
    <Card title="Archive or delete">
      <ul class="rows">
        <li>
          <span class="grow muted">An archived repository can be read and cloned, but not changed.</span>
          <ActionButton name="archive" values={{ archived: String(!archived) }}>
            {archived ? "Unarchive" : "Archive"}
          </ActionButton>
        </li>
      </ul>
      <Form name="delete" class="filters padded">
        <Field
          label={`To delete it for good, with its issues and runs, type ${owner}/${name}`}
          name="confirm"
          required
        />
        <button type="submit" class="danger">
          Delete
        </button>
      </Form>
    </Card>
  );
}
