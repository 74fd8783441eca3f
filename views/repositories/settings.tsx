import type { VNode } from "preact";
import { byteSize } from "../../src/common/sizes.ts";
import type { OutputOf } from "../../src/operations/operation.ts";
import type { RemoteSummary } from "../../src/operations/repositories/mirror-shapes.ts";
import type { showQuota } from "../../src/operations/repositories/quota.ts";
import type { RepositorySummary } from "../../src/operations/repositories/repository-shapes.ts";
import { Card } from "../components/blocks.tsx";
import { ActionButton, Field, Form, Submit } from "../components/form.tsx";
import { RepositorySettingsLayout } from "../components/settings-layout.tsx";
import type { RepositoryHeader } from "../viewer.ts";
import { type Mirror, MirrorCard, PushMirrorCard } from "./mirror.tsx";
import { TransferCard } from "./transfer.tsx";

type SettingsProps = {
  header: RepositoryHeader;
  repository: RepositorySummary;
  mirror: Mirror | null;
  pushMirror: RemoteSummary | null;
  ownOwners: string[];
  disk: OutputOf<typeof showQuota>;
};

export function RepositorySettingsPage({
  header,
  repository,
  mirror,
  pushMirror,
  ownOwners,
  disk,
}: SettingsProps): VNode {
  return (
    <RepositorySettingsLayout header={header} section="General">
      <Form name="update" saved={{ description: repository.description }} class="card fields">
        <Field label="Description" name="description" value={repository.description} />
        <Submit>Save</Submit>
      </Form>
      {mirror && <MirrorCard mirror={mirror} isArchived={repository.archived} />}
      <div class="card">
        <Form name="default-branch" saved={{ branch: repository.default_branch }} class="filters padded">
          <Field label="Default branch" name="branch" value={repository.default_branch} suggests="branches" required />
          <button type="submit">Change</button>
        </Form>
        <Form name="rename" saved={{ name: repository.name }} class="filters padded">
          <Field label="Name (the old one keeps working)" name="name" value={repository.name} required />
          <button type="submit">Rename</button>
        </Form>
      </div>
      <PushMirrorCard mirror={pushMirror} />
      <DiskUse disk={disk} />
      <Visibility repository={repository} />
      <TransferCard header={header} ownOwners={ownOwners} />
      <Retirement repository={repository} />
    </RepositorySettingsLayout>
  );
}

function DiskUse({ disk: { quota, used } }: Pick<SettingsProps, "disk">): VNode {
  const total = byteSize(used.git + used.lfs + used.releases);
  return (
    <Card title="Disk">
      <ul class="rows">
        <li>
          <span class="grow">{quota === 0 ? `${total}, with no quota` : `${total} of ${byteSize(quota)}`}</span>
          <span class="muted">
            git {byteSize(used.git)}, LFS {byteSize(used.lfs)}, releases {byteSize(used.releases)}
          </span>
        </li>
      </ul>
    </Card>
  );
}

function Visibility({ repository: { name, private: isPrivate } }: Pick<SettingsProps, "repository">): VNode {
  const question = isPrivate
    ? `Make ${name} public? Anybody who can reach this server can then read its code, issues, logs and artifacts.`
    : `Make ${name} private? People who have no role in it can no longer read it.`;
  return (
    <Card title="Visibility">
      <ul class="rows">
        <li>
          <span class="grow muted">
            {isPrivate ? "Only people with a role can read it." : "Anybody can read it, and its runs."}
          </span>
          <ActionButton name="visibility" values={{ private: String(!isPrivate) }} confirm={question} tone="danger">
            {isPrivate ? "Make public" : "Make private"}
          </ActionButton>
        </li>
      </ul>
    </Card>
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
          autocomplete="off"
          hasNoDraft
          required
        />
        <button type="submit" class="danger">
          Delete
        </button>
      </Form>
    </Card>
  );
}
