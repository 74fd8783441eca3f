import type { VNode } from "preact";
import { Card } from "../components/blocks.tsx";
import { Field, Form, Submit } from "../components/form.tsx";
import { AccountSettingsLayout } from "../components/settings-layout.tsx";

export function AccountPage({ hasPassword, isSaved }: { hasPassword: boolean; isSaved: boolean }): VNode {
  return (
    <AccountSettingsLayout section="Account">
      {isSaved && <p class="notice success">Your password is set.</p>}
      <Card title="Password">
        <Form name="password" class="fields">
          {hasPassword && (
            <Field
              label="Current password"
              name="current_password"
              type="password"
              autocomplete="current-password"
              required
            />
          )}
          <Field
            label="New password"
            name="password"
            type="password"
            autocomplete="new-password"
            hint="Ten characters or more."
            required
          />
          <Submit>Set the password</Submit>
        </Form>
      </Card>
    </AccountSettingsLayout>
  );
}
