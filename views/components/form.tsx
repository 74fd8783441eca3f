import { type ComponentChildren, createContext, type VNode } from "preact";
import { useContext } from "preact/hooks";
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

export function Form({ name, values, takesFiles, children, ...attributes }: FormProps): VNode {
  const hidden = Object.entries({ _form: name, _csrf: useViewer().csrf ?? "", ...values });
  return (
    <form method="post" enctype={takesFiles ? "multipart/form-data" : undefined} {...attributes}>
      {hidden.map(([key, value]) => (
        <input key={key} type="hidden" name={key} value={value} />
      ))}
      <TypedContext.Provider value={useRefusedForm(name, values)}>{children}</TypedContext.Provider>
    </form>
  );
}

/** A form that is only a button. */
export function ActionButton({ children, tone, ...form }: FormProps & { tone?: "primary" | "danger" }): VNode {
  return (
    <Form {...form}>
      <button type="submit" class={tone}>
        {children}
      </button>
    </Form>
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
