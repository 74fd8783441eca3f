// What a control learns from its form: what was typed into it, and what was wrong with that.
import { type Context, createContext } from "preact";
import { useContext } from "preact/hooks";
import { quote } from "../../src/common/words.ts";
import { changedSince, isSameValue, isUntouched, type Saved } from "../form-version.ts";
import type { RefusedForm } from "../viewer.ts";

export type FormState = {
  /** Only if this is the form that was just refused. */
  refused?: RefusedForm;
  /** By the name of the control that each is shown beside. */
  errors: Map<string, string>;
  /** What is wrong, and belongs beside no control. */
  message?: string;
  /** What somebody else has saved since the refused form was drawn. */
  newer: Saved;
};

export const FormContext: Context<FormState | undefined> = createContext<FormState | undefined>(undefined);

export function formState(refused: RefusedForm | undefined, saved: Saved | undefined): FormState {
  if (!refused) return { errors: new Map(), newer: {} };
  refused.controls ??= new Map();
  const changed = saved ? changedSince(String(refused.form.get("_version") ?? ""), saved) : [];
  const newer = Object.fromEntries(changed.map((name) => [name, saved?.[name]]));
  return { refused, newer, ...placeErrors(refused, refused.controls) };
}

function placeErrors(refused: RefusedForm, controls: Map<string, string>): Pick<FormState, "errors" | "message"> {
  const { message, faults = [] } = refused;
  if (faults.length === 0) {
    // For the API's callers, a message may start with its field's name.
    const [, field = "", rest] = /^([a-z_]+): (.*)/s.exec(message) ?? [];
    if (controls.has(field)) return { errors: new Map([[field, `${controls.get(field)}: ${rest}`]]) };
    const name = quotedControl(refused, controls);
    return name ? { errors: new Map([[name, message]]) } : { errors: new Map(), message };
  }
  const errors = new Map<string, string>();
  const unplaced: string[] = [];
  for (const { field, problem } of faults) {
    const name = controls.keys().find((each) => field === each || field.startsWith(`${each}.`));
    const words = problem.replace(">=", "at least ").replace("<=", "at most ");
    const label = name ? String(controls.get(name)) : field;
    const fullStop = /[.?]$/.test(words) ? "" : ".";
    const sentence = `${quote(label)} ${words}${fullStop}`;
    if (!name) unplaced.push(sentence);
    else if (!errors.has(name)) errors.set(name, sentence);
  }
  return { errors, message: unplaced.join(" ") || undefined };
}

/** A refusal that names no field is about the control whose label or value it quotes, if only one is quoted. */
function quotedControl({ message, form }: RefusedForm, controls: Map<string, string>): string | undefined {
  const quoted = [...controls].filter(([name, label]) => {
    const typed = String(form.get(name) ?? "");
    return [label, typed, ...typed.split(/[,\n]/, 100)].some((text) => text && message.includes(quote(text.trim())));
  });
  return quoted.length === 1 ? quoted[0]?.[0] : undefined;
}

export type Control = {
  isInForm: boolean;
  /** What was sent under its name, if the form was refused. */
  typed?: string[];
  error?: string;
  /** It has the first error of its form. */
  takesFocus: boolean;
  /** Somebody else's value, and whether the control now shows it because its own had not been changed. */
  newer?: { value: unknown; isShown: boolean };
};

export function useControl(name: string, label: string): Control {
  const state = useContext(FormContext);
  if (!state?.refused) return { isInForm: state !== undefined, takesFocus: false };
  const { refused, errors, message, newer } = state;
  const { form, controls } = refused;
  controls?.set(name, label);

  const isList = form.has(`${name}[]`);
  const typed = form.getAll(isList ? `${name}[]` : name).filter((value) => typeof value === "string");
  const sent = isList ? typed : typed.at(-1);
  const isNewer = Object.hasOwn(newer, name) && !isSameValue(sent, newer[name]);
  const isShown = isNewer && isUntouched(String(form.get("_version")), newer, name, sent);
  return {
    isInForm: true,
    typed: isShown ? undefined : typed,
    error: errors.get(name),
    takesFocus: !message && controls?.keys().find((each) => errors.has(each)) === name,
    newer: isNewer ? { value: newer[name], isShown } : undefined,
  };
}
