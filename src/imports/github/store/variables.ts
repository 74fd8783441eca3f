// Variables, whether an organisation's, a repository's or an environment's.
import { Refusal } from "../../../common/refusal.ts";
import type { Holder } from "../../../secrets/holders.ts";
import { deleteVariable, listVariables, setVariable } from "../../../secrets/variables.ts";
import type { App } from "../../../store/app.ts";
import type { Ledger, Pair } from "./ledger.ts";

export type VariablePlace = { place: Holder; key: string; name: string };

function pairOf(app: App, { place, key, name }: VariablePlace): Omit<Pair<{ value: string }>, "theirs"> {
  const here = listVariables(app.db, [place]).find((variable) => variable.name === name.toUpperCase());
  return { kind: "variable", key, what: `The variable ${name}`, ours: here && { value: here.value } };
}

export function keepVariableInStep(app: App, ledger: Ledger, variable: VariablePlace, value: string): void {
  const { place, name } = variable;
  const pair = { ...pairOf(app, variable), theirs: { value } };
  try {
    app.db.transaction(() => ledger.keepInStep(pair, () => setVariable(app, place, name, value)));
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    ledger.note(`The variable ${name} is left out. ${error.message}`);
  }
}

export function withdrawVariableOf(app: App, ledger: Ledger, variable: VariablePlace): void {
  ledger.withdraw(pairOf(app, variable), () => deleteVariable(app.db, variable.place, variable.name));
}
