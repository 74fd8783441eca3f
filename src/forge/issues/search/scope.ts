// What the SQL of a qualifier is written with.
import { findAccount } from "../../../accounts/accounts.ts";
import { type Actor, actorName } from "../../../accounts/actor.ts";
import { refuse } from "../../../common/refusal.ts";
import { quote, suggest } from "../../../common/words.ts";
import type { Db, SqlValue } from "../../../store/database.ts";

/** `bind` returns the placeholder of a value, so that nothing that was typed is ever SQL. */
export type Scope = { db: Db; actor: Actor; name: string; bind: (value: SqlValue) => string };

/** The test of a row of `issues` for one value of a qualifier. */
export type Test = (value: string, scope: Scope) => string;

export function choose<Choice>(name: string, value: string, choices: Record<string, Choice>): Choice {
  const key = value.toLowerCase();
  if (Object.hasOwn(choices, key)) return choices[key] as Choice;
  return refuse("invalid", `${name}: cannot be ${quote(value)}. ${suggest(key, Object.keys(choices))}`);
}

export function oneOfThese(tests: Record<string, string | ((scope: Scope) => string)>): Test {
  return (value, scope) => {
    const test = choose(scope.name, value, tests);
    return typeof test === "string" ? test : test(scope);
  };
}

/** The plus keeps SQLite on the index that it is reading in order. It would otherwise fetch each of these rows. */
export function among(select: string): string {
  return `+issues.id IN (${select})`;
}

/** The name that a value stands for. GitHub writes a bot as `app/name`. */
function personNamed(value: string, { actor }: Scope): string {
  if (value.toLowerCase() !== "@me") return value.replace(/^@/, "").replace(/^app\/(.*)$/s, "$1[bot]");
  return actor.kind === "user" || actor.kind === "bot"
    ? actorName(actor)
    : refuse("invalid", "@me needs a user: sign in, or send a user's token.");
}

/** `test` is given the placeholder of the person's present name. */
export function ofPerson(test: (name: string, scope: Scope) => string): Test {
  return (value, scope) => {
    const name = personNamed(value, scope);
    return test(scope.bind(findAccount(scope.db, name)?.name ?? name), scope);
  };
}
