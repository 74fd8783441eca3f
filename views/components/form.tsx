import type { ComponentChildren, VNode } from "preact";
import { useId } from "preact/hooks";
import type { SuggestionKind } from "../../src/forge/suggestions.ts";
import { type Saved, versionOf } from "../form-version.ts";
import { type RefusedForm, useViewer } from "../viewer.ts";
import { FormError, TextMarker, WithFeedback } from "./form-result.tsx";
import { type Control, FormContext, formState, useControl } from "./form-state.ts";

export type FormProps = {
  /** Its key among the page's `forms`. */
  name: string;
  /** Sent along unseen. They also tell one of a page's repeated forms from the others. */
  values?: Record<string, string | number>;
  /** For a form that edits something: its values now, by field. Its handler is then `edits`, which guards them. */
  saved?: Saved;
  /** Another page to post to. */
  action?: string;
  class?: string;
  /** For controls that stand outside it. */
  id?: string;
  takesFiles?: boolean;
  children: ComponentChildren;
};

export function useRefusedForm(name: string, values?: FormProps["values"]): RefusedForm | undefined {
  const { refused } = useViewer();
  return refused?.form.get("_key") === formKey(name, values) ? refused : undefined;
}

/** What a page's forms are told apart by. */
function formKey(name: string, values: FormProps["values"] = {}): string {
  return [name, ...Object.entries(values).map(([key, value]) => `${key}=${value}`)].join(" ");
}

export function Form({ name, values, saved, action, takesFiles, children, ...attributes }: FormProps): VNode {
  const { csrf = "", pageId = "", address } = useViewer();
  const state = formState(useRefusedForm(name, values), saved);
  const key = formKey(name, values);
  const version = saved && { _version: versionOf(saved) };
  const hidden = Object.entries({ _form: name, _key: key, _csrf: csrf, _page: pageId, ...version, ...values });
  return (
    <form
      method="post"
      // Left out, it would keep the page's fragment, and the answer would scroll there and not to its error.
      action={action ?? address}
      enctype={takesFiles ? "multipart/form-data" : undefined}
      data-key={key}
      data-refused={state.refused && ""}
      {...attributes}
    >
      {hidden.map(([field, value]) => (
        <input key={field} type="hidden" name={field} value={value} />
      ))}
      {Boolean(state.refused?.controls?.size) && <FormError state={state} />}
      <FormContext.Provider value={state}>{children}</FormContext.Provider>
    </form>
  );
}

export type ButtonProps = {
  tone?: "primary" | "danger";
  /** For what destroys or exposes: the question to ask first, which says what goes with it. */
  confirm?: string;
  children: ComponentChildren;
};

/** A form that is only a button. */
export function ActionButton({ children, tone, confirm, ...form }: FormProps & ButtonProps): VNode {
  return (
    <Form {...form}>
      <SubmitButton tone={tone} confirm={confirm}>
        {children}
      </SubmitButton>
    </Form>
  );
}

/** The question is a popover, which needs no script. */
export function SubmitButton({ tone, confirm, children }: ButtonProps): VNode {
  const id = `confirm-${useId()}`;
  const button = (
    <button type="submit" class={tone}>
      {children}
    </button>
  );
  if (!confirm) return button;
  return (
    <>
      <button type="button" class={tone} popovertarget={id}>
        {children}
      </button>
      <div id={id} class="confirmation" popover="auto" role="alertdialog" aria-labelledby={`${id}-question`}>
        <p id={`${id}-question`}>{confirm}</p>
        <div class="actions">
          <button type="button" popovertarget={id} popovertargetaction="hide" autofocus>
            Not now
          </button>
          {button}
        </div>
      </div>
    </>
  );
}

export function Submit({ children }: { children: ComponentChildren }): VNode {
  return (
    <div>
      <button type="submit" class="primary">
        {children}
      </button>
    </div>
  );
}

type Labelled = { label: string; name: string; hint?: ComponentChildren; required?: boolean };

/** What every control has, so that an error is announced with it and the script keeps a draft of it. */
function attributesOf({ isInForm, error, newer, takesFocus }: Control, id: string, isDrafted = true): object {
  return {
    "aria-invalid": error ? "true" : undefined,
    "aria-describedby": error || newer ? id : undefined,
    autofocus: takesFocus,
    "data-draft": isInForm && isDrafted ? "" : undefined,
  };
}

type LabellingProps = Pick<Labelled, "label" | "hint"> & { id: string; control: Control; children: ComponentChildren };

function Labelling({ id, control, label, hint, children }: LabellingProps): VNode {
  return (
    <WithFeedback id={id} control={control}>
      {/* biome-ignore lint/a11y/noLabelWithoutControl: the control is the child */}
      <label class="field">
        <span>{label}</span>
        {children}
        {hint && <small>{hint}</small>}
      </label>
    </WithFeedback>
  );
}

type FieldProps = Labelled & {
  value?: string;
  type?: "text" | "password" | "number" | "email" | "url" | "date" | "file";
  placeholder?: string;
  autocomplete?: string;
  autofocus?: boolean;
  /** What to suggest while it is typed in. Only "users" can be asked for outside a repository. */
  suggests?: SuggestionKind;
  /** It takes several names, with commas between. */
  takesSeveral?: boolean;
  /** The browser keeps no draft of it. That is also so for passwords, codes, files and addresses, which can hold a token. */
  hasNoDraft?: boolean;
};

export function Field(props: FieldProps): VNode {
  const { label, hint, value, type = "text", suggests, takesSeveral, hasNoDraft, autofocus, ...input } = props;
  const id = `feedback-${useId()}`;
  const control = useControl(input.name, label);
  const isSecret = type === "password" || type === "file" || input.autocomplete === "one-time-code";
  return (
    <Labelling id={id} control={control} label={label} hint={hint}>
      <input
        {...useSuggestions(suggests, takesSeveral)}
        {...input}
        {...attributesOf(control, id, !isSecret && !hasNoDraft && type !== "url")}
        autofocus={control.takesFocus || autofocus}
        type={type as "text"}
        value={isSecret ? undefined : (control.typed?.at(-1) ?? value)}
        step={type === "number" ? "any" : undefined}
      />
      {control.isInForm && <TextMarker name={input.name} label={label} isSecret={isSecret} />}
    </Labelling>
  );
}

function useSuggestions(kind: SuggestionKind | undefined, takesSeveral = false): object {
  const { repositoryPath } = useViewer();
  if (!kind) return {};
  return {
    list: "suggestions",
    "data-suggestions": kind === "users" ? "/settings/suggestions" : `${repositoryPath}/suggestions/${kind}`,
    "data-several": takesSeveral ? "" : undefined,
  };
}

export type TextAreaProps = Labelled & { value?: string; rows?: number; placeholder?: string; isSecret?: boolean };

export function TextArea({ label, hint, value = "", rows = 3, isSecret = false, ...area }: TextAreaProps): VNode {
  const id = `feedback-${useId()}`;
  const control = useControl(area.name, label);
  const text = isSecret ? "" : (control.typed?.at(-1) ?? value);
  return (
    <Labelling id={id} control={control} label={label} hint={hint}>
      <textarea
        {...area}
        {...attributesOf(control, id, !isSecret)}
        rows={rows}
        spellcheck={!isSecret}
        // Otherwise the browser would keep it for Back.
        autocomplete={isSecret ? "off" : undefined}
      >
        {/* HTML drops a line break that comes first. */}
        {/^[\r\n]/.test(text) ? `\n${text}` : text}
      </textarea>
      {control.isInForm && <TextMarker name={area.name} label={label} isSecret={isSecret} />}
    </Labelling>
  );
}

export type Choice = string | { value: string; label: string };

/** For a filter that need not be set. */
export const ANY: Choice = { value: "", label: "any" };

/** From a table of values and their labels. */
export function choicesOf(labels: Record<string, string>): Choice[] {
  return Object.entries(labels).map(([value, label]) => ({ value, label }));
}

export function Select({
  label,
  hint,
  value,
  options,
  ...select
}: Labelled & { value?: string; options: Choice[] }): VNode {
  const id = `feedback-${useId()}`;
  const control = useControl(select.name, label);
  const chosen = control.typed?.at(-1) ?? value;
  const choices = options.map((option) => (typeof option === "string" ? { value: option, label: option } : option));
  return (
    <Labelling id={id} control={control} label={label} hint={hint}>
      <select {...select} {...attributesOf(control, id)}>
        {choices.map((choice) => (
          <option key={choice.value} value={choice.value} selected={choice.value === chosen}>
            {choice.label}
          </option>
        ))}
      </select>
    </Labelling>
  );
}

export function Checkbox({ label, hint, name, checked = false }: Labelled & { checked?: boolean }): VNode {
  const id = `feedback-${useId()}`;
  const control = useControl(name, label);
  const isChecked = (control.typed?.at(-1) ?? String(checked)) === "true";
  return (
    <WithFeedback id={id} control={control}>
      <label class="checkbox">
        {/* A box that is not ticked sends nothing, so this stands in for it. */}
        <input type="hidden" name={name} value="false" />
        <input type="checkbox" name={name} value="true" checked={isChecked} {...attributesOf(control, id)} />
        <span>{label}</span>
        {hint && <small>{hint}</small>}
      </label>
    </WithFeedback>
  );
}

type CheckboxListProps = Labelled & { value: string[]; options: { value: string; label: ComponentChildren }[] };

/** Sends the values that are ticked, as a list. */
export function CheckboxList({ label, name, value, options }: CheckboxListProps): VNode {
  const id = `feedback-${useId()}`;
  const control = useControl(name, label);
  const ticked = control.typed ?? value;
  return (
    <WithFeedback id={id} control={control}>
      <fieldset class="choices" aria-label={label}>
        {options.map((option) => (
          <label key={option.value} class="actions">
            <input
              type="checkbox"
              name={`${name}[]`}
              value={option.value}
              checked={ticked.includes(option.value)}
              {...attributesOf(control, id)}
            />
            {option.label}
          </label>
        ))}
      </fieldset>
    </WithFeedback>
  );
}
