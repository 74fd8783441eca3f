import type { VNode } from "preact";
import { count } from "../../src/common/words.ts";
import type { listActionMirrors, showActionPolicy } from "../../src/operations/actions/action-sources.ts";
import type { OutputOf } from "../../src/operations/operation.ts";
import { Card, Code, Empty } from "../components/blocks.tsx";
import { ActionButton, Checkbox, choicesOf, Form, Select, Submit, TextArea } from "../components/form.tsx";
import { InstanceSettingsLayout, RepositorySettingsLayout } from "../components/settings-layout.tsx";
import { When } from "../components/time.tsx";
import type { RepositoryHeader } from "../viewer.ts";

type PolicyProps = OutputOf<typeof showActionPolicy> & { header: RepositoryHeader; canEdit: boolean };

const CONTAINER_CHOICES = { none: "not allowed", images: "ready-made images", dockerfiles: "images and Dockerfiles" };

export function ActionPolicyPage({ header, host, instance, owner, has_moved_tags, canEdit }: PolicyProps): VNode {
  return (
    <RepositorySettingsLayout header={header} section="Actions">
      <p class="muted">A remote action runs only if both of these allow it. That goes for the actions inside it too.</p>
      {has_moved_tags && (
        <p>
          An action's version tag has moved. <a href="/instance/actions">Decide whether to accept that</a>.
        </p>
      )}
      <Card title="This instance">
        <ul class="rows">
          <Fact name="Actions come from">{host ?? "only what has been imported"}</Fact>
          <PolicyFacts policy={instance} />
        </ul>
      </Card>
      <Card title={`All of ${header.owner}'s repositories`}>
        {canEdit ? (
          <Form name="update" saved={owner} class="fields">
            <TextArea
              label="Allowed actions"
              name="allow"
              value={owner.allow.join("\n")}
              rows={5}
              hint="One to a line, such as actions/*, owner/name or owner/name@v4. A lone * allows all."
            />
            <Checkbox
              label="Require pinning"
              name="require_pinning"
              checked={owner.require_pinning}
              hint="Every remote action has to be named by a commit's 40 characters."
            />
            <Select
              label="Container actions"
              name="containers"
              value={owner.containers}
              options={choicesOf(CONTAINER_CHOICES)}
            />
            <Submit>Save</Submit>
          </Form>
        ) : (
          <ul class="rows">
            <PolicyFacts policy={owner} />
          </ul>
        )}
      </Card>
    </RepositorySettingsLayout>
  );
}

function PolicyFacts({ policy }: { policy: PolicyProps["owner"] }): VNode {
  return (
    <>
      <Fact name="Allowed">{policy.allow.join(", ") || "none"}</Fact>
      <Fact name="Pinning to a commit">{policy.require_pinning ? "required" : "optional"}</Fact>
      <Fact name="Container actions">{CONTAINER_CHOICES[policy.containers]}</Fact>
    </>
  );
}

function Fact({ name, children }: { name: string; children: string }): VNode {
  return (
    <li>
      <span class="grow muted">{name}</span>
      <span>{children}</span>
    </li>
  );
}

export function MirrorsPage({ mirrors, moved_tags, tools }: OutputOf<typeof listActionMirrors>): VNode {
  return (
    <InstanceSettingsLayout section="Actions">
      <p class="muted">Runners fetch actions only from these mirrors, so runs go on when the actions' host is away.</p>
      {moved_tags.length > 0 && (
        <Card title={count(moved_tags.length, "version tag has moved", "version tags have moved")}>
          <ul class="rows">
            {moved_tags.map((moved) => (
              <MovedTag key={moved.name + moved.tag} {...moved} />
            ))}
          </ul>
        </Card>
      )}
      {mirrors.length > 0 ? (
        <Card title={count(mirrors.length, "mirror")} actions={<ActionButton name="refresh">Refresh now</ActionButton>}>
          <ul class="rows">
            {mirrors.map((mirror) => (
              <Mirror key={mirror.name} {...mirror} />
            ))}
          </ul>
        </Card>
      ) : (
        <Empty title="Nothing is mirrored yet" guide="actions">
          <p>An action is mirrored when a workflow uses it. Name a host for them, or bring them in as a file.</p>
          <Code>{"reviewos serve --actions-host github.com\nreviewos actions import actions.tar"}</Code>
        </Empty>
      )}
      {tools.length > 0 && (
        <Card title="Imported tools">
          <ul class="rows">
            {tools.map(({ name, version, platform, arch }) => (
              <Fact key={name + version} name={`${name} ${version}`}>{`${platform} ${arch}`}</Fact>
            ))}
          </ul>
        </Card>
      )}
    </InstanceSettingsLayout>
  );
}

function MovedTag({ name, tag, sha, moved_to }: OutputOf<typeof listActionMirrors>["moved_tags"][number]): VNode {
  return (
    <li>
      <div class="grow">
        <span class="title">{`${name}@${tag}`}</span>
        <div class="meta">
          <span>
            runs use <code>{sha}</code>
          </span>
          <span>
            its host now has <code>{moved_to}</code>
          </span>
        </div>
      </div>
      <ActionButton name="accept" values={{ name, tag, moved_to }}>
        Accept the move
      </ActionButton>
    </li>
  );
}

function Mirror(mirror: OutputOf<typeof listActionMirrors>["mirrors"][number]): VNode {
  return (
    <li>
      <div class="grow">
        <span class="title">{mirror.name}</span> {mirror.failure && <span class="badge warning">not refreshed</span>}
        <div class="meta">
          <code>{mirror.clone_url}</code>
          <span>
            used <When time={mirror.last_used_at} />
          </span>
          {mirror.refreshed_at && (
            <span>
              refreshed <When time={mirror.refreshed_at} />
            </span>
          )}
          {mirror.failure && <span>{mirror.failure}</span>}
        </div>
      </div>
    </li>
  );
}
