import type { VNode } from "preact";
import type { SuggestionKind } from "../../src/forge/suggestions.ts";
import { Field, Select } from "./form.tsx";

const MOST_OPTIONS = 100;

type PickerProps = {
  label: string;
  name: string;
  value?: string;
  required?: boolean;
  names: string[];
  suggests: SuggestionKind;
  /** The words for choosing none. */
  blank?: string;
};

/** A menu while the names are few, and otherwise a field with suggestions. */
export function Picker({ names, suggests, blank, ...control }: PickerProps): VNode {
  const { value } = control;
  // A menu would show another name in the place of one that it does not have.
  if (names.length > MOST_OPTIONS || (value && !names.includes(value))) {
    return <Field {...control} suggests={suggests} placeholder={blank} />;
  }
  return <Select {...control} options={[...(blank ? [{ value: "", label: blank }] : []), ...names]} />;
}
