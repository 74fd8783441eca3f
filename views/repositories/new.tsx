// The three ways to a new repository: empty, mirrored or forked.
import type { VNode } from "preact";
import { Checkbox, Field, Form, Select, Submit } from "../components/form.tsx";
import { Layout, RepositoryLayout } from "../components/layout.tsx";
import type { RepositoryHeader } from "../viewer.ts";
import { SourceFields } from "./mirror.tsx";

type Owners = { owners: string[] };

function NamingFields({ owners }: Owners): VNode {
  return (
    <>
      <Select label="Owner" name="owner" options={owners} />
      <Field label="Name" name="repo" required />
      <Field label="Description" name="description" />
      <Checkbox label="Private" name="private" checked hint="Anybody can read a public repository and its runs." />
    </>
  );
}

export function NewRepositoryPage({ owners }: Owners): VNode {
  return (
    <Layout title="New repository" width="narrow">
      <h1>New repository</h1>
      <Form name="create" class="card fields">
        <NamingFields owners={owners} />
        <Submit>Create the repository</Submit>
      </Form>
      <p class="muted">
        Does it live on another host? <a href="/new/mirror">Mirror it</a> and run its workflows here.
      </p>
    </Layout>
  );
}

export function NewMirrorPage({ owners }: Owners): VNode {
  return (
    <Layout title="New mirror" width="narrow">
      <h1>New mirror</h1>
      <Form name="create" class="card fields">
        <SourceFields />
        <NamingFields owners={owners} />
        <Submit>Create the mirror</Submit>
      </Form>
    </Layout>
  );
}

export function ForkPage({ header, owners }: Owners & { header: RepositoryHeader }): VNode {
  return (
    <RepositoryLayout header={header} tab="Code" title="Fork" width="narrow">
      <h1>Fork {header.name}</h1>
      <Form name="fork" class="card fields">
        <Select label="Owner" name="into" options={owners} />
        <Field label="Name" name="name" value={header.name} required />
        <Submit>Create the fork</Submit>
      </Form>
      <p class="muted">A fork gets every branch and tag, and none of the secrets, issues or runs.</p>
    </RepositoryLayout>
  );
}
