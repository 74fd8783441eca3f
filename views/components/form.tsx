import { type ComponentChildren, createContext, type VNode } from "preact";
import { useContext, useId } from "preact/hooks";
import { useViewer } from "../viewer.ts";

/** What was typed into the enclosing form, if it is the one that was just refused. */
const TypedContext = createContext<FormData | undefined>(undefined);

export type FormProps = {
  /** Its key among the page's `forms`. */
  name: string;
  /** Sent along unseen. They also tell one of a page's repeated forms from the others. */
  values?: Record<string, string | number>;
  /** Another page to post to. */
  action?: string;
  class?: string;
  takesFiles?: boolean;
  children: ComponentChildren;
};

export function useRefusedForm(name: string, values: FormProps["values"] = {}): FormData | undefined {
  const form = useViewer().refused?.form;
  const isThisOne = Object.entries({ ...values, _form: name }).every(
    ([key, value]) => form?.get(key) === String(value),
  );
  return isThisOne ? form : undefined;
}

/** What the script tells a page's forms apart by. */
function formKey(name: string, values: FormProps["values"] = {}): string {
  return [name, ...Object.entries(values).map(([key, value]) => `${key}=${value}`)].join(" ");
}

export function Form({ name, values, takesFiles, children, ...attributes }: FormProps): VNode {
  const { csrf = "", pageId = "" } = useViewer();
  const hidden = Object.entries({ _form: name, _csrf: csrf, _page: pageId, ...values });
  return (
    <form
      method="post"
      enctype={takesFiles ? "multipart/form-data" : undefined}
      data-key={formKey(name, values)}
      {...attributes}
    >
      {hidden.map(([key, value]) => (
        <input key={key} type="hidden" name={key} value={value} />
      ))}
      <TypedContext.Provider value={useRefusedForm(name, values)}>{children}</TypedContext.Provider>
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

function useValue(name: string, initial: string | undefined): string | undefined {
  const typed = useContext(TypedContext)?.getAll(name).at(-1);
  return typeof typed === "string" ? typed : initial;
}

function Labelling({ label, hint, children }: Pick<Labelled, "label" | "hint"> & { children: VNode }): VNode {
  return (
    // biome-ignore lint/a11y/noLabelWithoutControl: the control is the child
    <label class="field">
      <span>{label}</span>
      {children}
      {hint && <small>{hint}</small>}
    </label>
  );
}

type FieldProps = Labelled & {
  value?: string;
  type?: "text" | "password" | "number" | "email" | "url" | "date" | "file";
  placeholder?: string;
  autocomplete?: string;
};

export function Field({ label, hint, value, type = "text", ...input }: FieldProps): VNode {
  const shown = useValue(input.name, value);
  return (
    <Labelling label={label} hint={hint}>
      <input
        {...input}
        type={type as "text"}
        value={type === "password" ? undefined : shown}
        step={type === "number" ? "any" : undefined}
      />
    </Labelling>
  );
}

type TextAreaProps = Labelled & { value?: string; rows?: number; placeholder?: string; isSecret?: boolean };

export function TextArea({ label, hint, value, rows = 3, isSecret, ...area }: TextAreaProps): VNode {
  const shown = useValue(area.name, value);
  return (
    <Labelling label={label} hint={hint}>
      <textarea {...area} rows={rows} spellcheck={!isSecret}>
        {isSecret ? "" : shown}
      </textarea>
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
  const chosen = useValue(select.name, value);
  const choices = options.map((option) => (typeof option === "string" ? { value: option, label: option } : option));
  return (
    <Labelling label={label} hint={hint}>
      <select {...select}>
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
  return (
    <label class="checkbox">
      {/* A box that is not ticked sends nothing, so this stands in for it. */}
      <input type="hidden" name={name} value="false" />
      <input type="checkbox" name={name} value="true" checked={useValue(name, String(checked)) === "true"} />
      <span>{label}</span>
      {hint && <small>{hint}</small>}
    </label>
  );
}
