// Choosing a password without being signed in.
import type { VNode } from "preact";
import { Field, Form, Submit } from "../components/form.tsx";
import { Layout } from "../components/layout.tsx";
import { useCredential } from "../viewer.ts";

export function NewPasswordField(): VNode {
  const hint = "Ten characters or more.";
  return (
    <Field label="New password" name="password" type="password" autocomplete="new-password" hint={hint} required />
  );
}

export function ForgottenPage({ canMail, isSent }: { canMail: boolean; isSent: boolean }): VNode {
  return (
    <Layout title="Reset your password" width="narrow">
      <h1>Reset your password</h1>
      {isSent && <p class="notice success">If that user has a mail address, a link is on its way to it.</p>}
      {canMail && (
        <Form name="send" class="card fields">
          <Field label="Name" name="name" autocomplete="username" required />
          <Submit>Mail me a link</Submit>
        </Form>
      )}
      <p class="muted">
        {canMail ? "No mail address?" : "This server sends no mail."} An administrator can make you a link from the list
        of users, or run <code>reviewos admin set-password NAME</code> on the server.
      </p>
    </Layout>
  );
}

export function NewPasswordPage({ name }: { name: string }): VNode {
  useCredential();
  return (
    <Layout title="New password" width="narrow">
      <h1>Choose a password for {name}</h1>
      <Form name="reset" class="card fields">
        <NewPasswordField />
        <Submit>Set the password</Submit>
      </Form>
    </Layout>
  );
}

export function JoinPage({ inviter }: { inviter: string }): VNode {
  useCredential();
  return (
    <Layout title="Join" width="narrow">
      <h1>{inviter} has invited you</h1>
      <Form name="join" class="card fields">
        <Field label="Name" name="name" autocomplete="username" hint="Letters, digits, - and _." required />
        <NewPasswordField />
        <Submit>Join</Submit>
      </Form>
    </Layout>
  );
}
