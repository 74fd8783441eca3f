// Secrets and variables as the API shows them, whoever holds them.

import * as v from "valibot";
import { YesOrNo } from "../../common/fields.ts";
import { refuse } from "../../common/refusal.ts";
import { isoTime } from "../../common/time.ts";
import { count, quote } from "../../common/words.ts";
import { HOLDER_LEVELS, type Holder } from "../../secrets/holders.ts";
import { listSecrets } from "../../secrets/secrets.ts";
import { countOverrides, deleteVariable, listVariables, setVariable } from "../../secrets/variables.ts";
import type { App } from "../../store/app.ts";
import type { Db } from "../../store/database.ts";
import { Name, omittable, Time } from "../fields.ts";

export const NAME_AND_VALUE = { name: Name, value: v.string() };

const Level = v.picklist(HOLDER_LEVELS);
const ENTRY = { name: v.string(), level: Level, updated_at: Time };

export const SecretList = v.object({ secrets: v.array(v.object(ENTRY)) });
export type SecretList = v.InferOutput<typeof SecretList>;

export function secretList(db: Db, holders: Holder[]): SecretList {
  const rows = listSecrets(db, holders);
  return { secrets: rows.map(({ name, level, updatedAt }) => ({ name, level, updated_at: isoTime(updatedAt) })) };
}

const Overridden = v.pipe(v.array(v.object({ level: Level, value: v.string() })), v.description("Widest last."));

export const VariableList = v.object({
  variables: v.array(v.object({ ...ENTRY, value: v.string(), overrides: Overridden })),
});
export type VariableList = v.InferOutput<typeof VariableList>;

export function variableList(db: Db, holders: Holder[]): VariableList {
  const variables = listVariables(db, holders).map(({ name, level, value, updatedAt, overrides }) => ({
    name,
    level,
    value,
    updated_at: isoTime(updatedAt),
    overrides: overrides.map((wider) => ({ level: wider.level, value: wider.value })),
  }));
  return { variables };
}

export const VariableChange = v.object({
  ...NAME_AND_VALUE,
  only_if_new: v.optional(YesOrNo),
  replaces: omittable(v.pipe(Name, v.description("A variable to delete in the same change, which renames it."))),
});
type VariableChange = v.InferOutput<typeof VariableChange>;

export const VariableSet = v.object({ note: v.optional(v.string()) });

/** Without the note, a value that something narrower overrides would look as if it had taken effect. */
export function setVariableNoting(app: App, holder: Holder, change: VariableChange): { note?: string } {
  const { name, value, only_if_new, replaces } = change;
  if (replaces) deleteVariable(app.db, holder, replaces);
  if (only_if_new && listVariables(app.db, [holder]).some((variable) => variable.name === name.toUpperCase())) {
    refuse("conflict", `There is already a variable named ${quote(name)}.`);
  }
  setVariable(app, holder, name, value);
  const overrides = countOverrides(app.db, holder, name);
  return overrides > 0 ? { note: `It is overridden in ${count(overrides, "narrower place")}.` } : {};
}
