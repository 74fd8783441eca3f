import type { VNode } from "preact";
import { Checkbox, Field, Form, Submit } from "../components/form.tsx";
import { Layout } from "../components/layout.tsx";

export function NewRepositoryPage({ owner }: { owner: string }): VNode {
  return (
    <Layout title="New repository" width="narrow">
      <h1>New repository</h1>
      <Form name="create" class="card fields">
        <Field label="Owner" name="owner" value={owner} required />
        <Field label="Name" name="repo" required />
        <Field label="Description" name="description" />
        <Checkbox label="Private" name="private" checked hint="Anybody can read a public repository and its runs." />
        <Submit>Create the repository</Submit>
      </Form>
    </Layout>
  );
}
