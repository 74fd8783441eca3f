import type { VNode } from "preact";
import type { listEnvironments } from "../../src/operations/environments/environments.ts";
import type { OutputOf } from "../../src/operations/operation.ts";
import { Card } from "../components/blocks.tsx";
import { ActionButton, Field, Form, Submit } from "../components/form.tsx";
import { RepositorySettingsLayout } from "../components/settings-layout.tsx";
import type { RepositoryHeader } from "../viewer.ts";

type Environment = OutputOf<typeof listEnvironments>["environments"][number];

export function EnvironmentsPage({
  header,
  environments,
}: {
  header: RepositoryHeader;
  environments: Environment[];
}): VNode {
  return (
    <RepositorySettingsLayout header={header} section="Environments">
      <p class="muted">A job that names an environment gets its secrets only once these rules have let it through.</p>
      {environments.map((environment) => (
        <Card key={environment.name} title={environment.name} actions={<Actions path={header.path} {...environment} />}>
          <Form name="save" values={{ name: environment.name }} saved={rulesOf(environment)} class="fields">
            <Rules {...environment} />
            <Submit>Save</Submit>
          </Form>
        </Card>
      ))}
      <Card title="New environment">
        <Form name="create" class="fields">
          <Field label="Name" name="name" placeholder="production" required />
          <Rules />
          <Submit>Create the environment</Submit>
        </Form>
      </Card>
    </RepositorySettingsLayout>
  );
}

function rulesOf({ reviewers, wait_minutes, branches }: Environment): Partial<Environment> {
  return { reviewers, wait_minutes, branches };
}

function Actions({ path, name }: { path: string; name: string }): VNode {
  return (
    <>
      <a class="button" href={`${path}/settings/secrets?${new URLSearchParams({ environment: name })}`}>
        Secrets and variables
      </a>
      <ActionButton
        name="delete"
        confirm={`Delete ${name}? Its rules, secrets and variables go too, and jobs that are waiting for it fail.`}
        values={{ name }}
        tone="danger"
      >
        Delete
      </ActionButton>
    </>
  );
}

function Rules({ reviewers = [], wait_minutes = 0, branches = [] }: Partial<Environment>): VNode {
  return (
    <>
      <Field
        label="Reviewers"
        name="reviewers"
        suggests="people"
        takesSeveral
        value={reviewers.join(", ")}
        hint="One of these users has to approve, and not the one who started the run."
      />
      <Field label="Minutes to wait" name="wait_minutes" type="number" value={String(wait_minutes)} />
      <Field
        label="Branches that may deploy"
        name="branches"
        suggests="branches"
        takesSeveral
        value={branches.join(", ")}
        placeholder="main, release/*, refs/tags/v*"
        hint="A job from anywhere else fails. Leave it blank for all."
      />
    </>
  );
}
