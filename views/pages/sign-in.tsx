import type { VNode } from "preact";
import { Field, Form, Submit } from "../components/form.tsx";
import { Layout } from "../components/layout.tsx";

export function SignInPage(): VNode {
  return (
    <Layout title="Sign in" width="narrow">
      <h1>Sign in</h1>
      <Form name="sign-in" class="card fields">
        <Field label="Name" name="name" autocomplete="username" required />
        <Field label="Password" name="password" type="password" autocomplete="current-password" required />
        <Submit>Sign in</Submit>
      </Form>
      <p class="muted">
        No password yet? An administrator can make you a link with <code>reviewos admin sign-in-link NAME</code>.
      </p>
    </Layout>
  );
}
