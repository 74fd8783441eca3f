// How a form's result is shown: in the form, beside a control, or on the page when the form is no longer there.
import type { ComponentChildren, VNode } from "preact";
import { quote } from "../../src/common/words.ts";
import { useViewer } from "../viewer.ts";
import { Code } from "./blocks.tsx";
import type { Control, FormState } from "./form-state.ts";

const LABEL_PREFIX = "_label.";

/** Takes the focus, which also brings it into view with no script. */
export function FormError({ state: { message, newer, refused } }: { state: FormState }): VNode | null {
  const unseen = Object.entries(newer).filter(([name]) => !refused?.controls?.has(name));
  if (!message && unseen.length === 0) return null;
  return (
    <p class="notice danger form-error" role="alert" tabindex={-1} autofocus={message !== undefined}>
      {[message, ...unseen.map(([name, value]) => `${quote(name)} is now ${asText(value)}.`)].join(" ").trim()}
    </p>
  );
}

type FeedbackProps = { id: string; control: Control; children: ComponentChildren };

/** Puts a control's error, and what somebody else has saved in its field, under it. */
export function WithFeedback({ id, control: { error, newer }, children }: FeedbackProps): VNode {
  if (!error && !newer) return <>{children}</>;
  return (
    <div class="with-feedback">
      {children}
      <div id={id}>
        {error && (
          <p class="field-error" role="alert">
            {error}
          </p>
        )}
        {newer?.isShown && <p class="newer-value">This was changed meanwhile. It shows what is saved now.</p>}
        {newer && !newer.isShown && (
          <div class="newer-value">
            Yours is above. This was saved meanwhile:
            <Code>{asText(newer.value)}</Code>
          </div>
        )}
      </div>
    </div>
  );
}

function asText(value: unknown): string {
  if (typeof value === "boolean") return value ? "on" : "off";
  return (Array.isArray(value) ? value.join(", ") : String(value ?? "")) || "(nothing)";
}

/** Tells the server which text it may show again under which words, and which it must not keep. */
export function TextMarker({ name, label, isSecret }: { name: string; label: string; isSecret: boolean }): VNode {
  if (isSecret) return <input type="hidden" name="_secret[]" value={name} />;
  return <input type="hidden" name={LABEL_PREFIX + name} value={label} />;
}

/** For a refused form that the page does not have any more, or that is only a button. */
export function PageRefusal(): VNode | null {
  const { refused } = useViewer();
  if (!refused || refused.controls?.size) return null;
  return (
    <>
      <p class="notice danger" role="alert">
        {refused.message}
      </p>
      <UnsentText form={refused.form} />
    </>
  );
}

export function UnsentText({ form }: { form: FormData }): VNode | null {
  const texts = [...form]
    .filter(([key]) => key.startsWith(LABEL_PREFIX))
    .map(([key, label]) => ({
      key,
      label: String(label),
      text: String(form.get(key.slice(LABEL_PREFIX.length)) ?? ""),
    }))
    .filter(({ text }) => text.trim() !== "");
  if (texts.length === 0) return null;
  return (
    <section class="card unsent">
      <header>
        <h2>What you typed was not saved</h2>
      </header>
      <div class="fields">
        {texts.map(({ key, label, text }) => (
          <div key={key} class="field">
            <span>{label}</span>
            <Code>{text}</Code>
          </div>
        ))}
      </div>
    </section>
  );
}

/** It floats, because the page may have scrolled to what the form changed. */
export function SuccessNotice(): VNode | null {
  const notice = useViewer().done?.notice;
  if (!notice) return null;
  return (
    <p class="toast" role="status">
      {notice}
    </p>
  );
}
