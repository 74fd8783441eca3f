import type { VNode } from "preact";
import { Field, Form, Submit } from "../components/form.tsx";
import { Layout } from "../components/layout.tsx";

type SignInProps = { provider?: string; next?: string; hasUnsentForm: boolean };

/** `provider` is what single sign-on is called here, if there is any. */
export function SignInPage({ provider, next = "/", hasUnsentForm }: SignInProps): VNode {
  return (
    <Layout title="Sign in" width="narrow">
      <h1>Sign in</h1>
      {hasUnsentForm && <p class="notice">You had been signed out. Sign in, and what you typed will be waiting.</p>}
      {provider && (
        <p>
          <a class="button" href={`/sign-in/sso?${new URLSearchParams({ next })}`}>
            Continue with {provider}
          </a>
        </p>
      )}
      <Form name="sign-in" class="card fields">
        <Field label="Name" name="name" autocomplete="username" required />
        <Field label="Password" name="password" type="password" autocomplete="current-password" required />
        <Submit>Sign in</Submit>
      </Form>
      <p class="muted">
        <a href="/reset-password">Forgotten your password, or never had one?</a>
      </p>
    </Layout>
  );
}

export function SecondFactorPage({ name }: { name: string }): VNode {
  return (
    <Layout title="Second factor" width="narrow">
      <h1>Confirm that you are {name}</h1>
      <Form name="verify" class="card fields">
        <CodeField />
        <Submit>Sign in</Submit>
      </Form>
    </Layout>
  );
}

export function CodeField(): VNode {
  const hint = "From your authenticator app, or one of your recovery codes.";
  return <Field label="Code" name="code" autocomplete="one-time-code" hint={hint} required />;
}
