import type { VNode } from "preact";
import { count } from "../../src/common/words.ts";
import type { showSecurity } from "../../src/operations/accounts/security.ts";
import type { OutputOf } from "../../src/operations/operation.ts";
import { Card, Credential } from "../components/blocks.tsx";
import { ActionButton, Field, Form, Submit } from "../components/form.tsx";
import { AccountSettingsLayout } from "../components/settings-layout.tsx";
import { NewPasswordField } from "./recovery.tsx";
import { OwnNameCard } from "./rename.tsx";
import { CodeField } from "./sign-in.tsx";

type AccountProps = {
  account: OutputOf<typeof showSecurity>;
  provider?: { name: string; connectAddress: string };
  /** SVG, for a second factor that is being set up. */
  qrCode?: string;
  recoveryCodes?: string[];
  saved?: string;
};

export function AccountPage(props: AccountProps): VNode {
  const { account, recoveryCodes, saved } = props;
  return (
    <AccountSettingsLayout section="Account">
      {saved === "password" && <p class="notice success">Your password is set. Other browsers are signed out.</p>}
      {recoveryCodes && (
        <div class="notice success">
          Keep these recovery codes somewhere safe. Each signs you in once, and they are not shown again.
          <Credential>{recoveryCodes.join("\n")}</Credential>
        </div>
      )}
      <Card title="Password">
        <Form name="password" class="fields">
          <CurrentPassword {...props} />
          <NewPasswordField />
          <Submit>Set the password</Submit>
        </Form>
      </Card>
      <Card title="Mail address">
        <Form name="email" saved={{ email: account.email }} class="fields">
          <Field label="Address" name="email" type="email" value={account.email ?? ""} hint="Reset links go here." />
          <CurrentPassword {...props} />
          <Submit>Save the address</Submit>
        </Form>
      </Card>
      <div id="second-factor">{account.enrolment ? <Enrolment {...props} /> : <SecondFactor {...props} />}</div>
      <SingleSignOn {...props} />
      <OwnNameCard />
    </AccountSettingsLayout>
  );
}

function CurrentPassword({ account }: AccountProps): VNode | null {
  if (!account.has_password) return null;
  return (
    <Field label="Current password" name="current_password" type="password" autocomplete="current-password" required />
  );
}

function SecondFactor(props: AccountProps): VNode {
  const { has_second_factor: isOn, recovery_codes_left } = props.account;
  return (
    <Card title="Second factor" actions={<span class={isOn ? "badge success" : "badge"}>{isOn ? "on" : "off"}</span>}>
      {isOn ? (
        <Form name="remove-factor" class="fields">
          <p class="muted">You have {count(recovery_codes_left, "recovery code")} left.</p>
          <CodeField />
          <Submit>Turn it off</Submit>
        </Form>
      ) : (
        <Form name="begin-factor" class="fields">
          <p class="muted">Be asked for a code from an authenticator app each time you sign in.</p>
          <CurrentPassword {...props} />
          <Submit>Set it up</Submit>
        </Form>
      )}
    </Card>
  );
}

function Enrolment({ account, qrCode = "" }: AccountProps): VNode {
  return (
    <Card title="Second factor" actions={<ActionButton name="remove-factor">Cancel</ActionButton>}>
      <Form name="confirm-factor" class="fields">
        <img src={`data:image/svg+xml;base64,${btoa(qrCode)}`} alt="A QR code of the key" width="200" height="200" />
        <p>Scan this with your authenticator app, or type in the key:</p>
        <Credential>{account.enrolment?.secret ?? ""}</Credential>
        <Field label="The code that the app shows" name="code" autocomplete="one-time-code" required />
        <Submit>Turn it on</Submit>
      </Form>
    </Card>
  );
}

function SingleSignOn({ account, provider }: AccountProps): VNode | null {
  if (!provider) return null;
  return (
    <ul class="card rows">
      <li>
        <span class="grow">
          You are {account.has_identity ? "connected" : "not connected"} to {provider.name}.
        </span>
        {account.has_identity ? (
          <ActionButton name="disconnect" confirm={`Disconnect? You can then no longer sign in with ${provider.name}.`}>
            Disconnect
          </ActionButton>
        ) : (
          <a class="button" href={provider.connectAddress}>
            Connect
          </a>
        )}
      </li>
    </ul>
  );
}
