// Turns a search into tests of the rows of `issues`, and an order.
import type { Actor } from "../../../accounts/actor.ts";
import { refuse } from "../../../common/refusal.ts";
import { quote, suggest } from "../../../common/words.ts";
import type { Bindings, Db, SqlValue } from "../../../store/database.ts";
import { GROUPS, QUALIFIERS, REACTION_COUNT } from "./qualifiers.ts";
import { parseQuery, type Qualifier, type Term } from "./query.ts";
import { choose, type Scope, type Test } from "./scope.ts";

/** What each order sorts by. The first is the default. */
export const SEARCH_SORTS = {
  created: "createdAt",
  updated: "updatedAt",
  comments: "commentCount",
  reactions: REACTION_COUNT,
} as const;

export type SearchOrder = { sort?: keyof typeof SEARCH_SORTS; direction?: "asc" | "desc" };

export type SearchPlan = {
  where: string;
  bindings: Bindings;
  /** Given the index that has every tested column, what follows FROM. */
  source: (index: string) => string;
  order: SearchOrder;
  /** It says for itself whether it wants what is open or closed. */
  choosesState: boolean;
};

// Up to this many are fetched by their ids. With more it is quicker to read an index, and pass over the others.
const MOST_FETCHED = 2000;

const COLUMNS = { title: "title", body: "body", comments: "comments", comment: "comments" };

const ORDERS: Record<string, SearchOrder> = Object.fromEntries(
  Object.keys(SEARCH_SORTS).flatMap((sort) => [
    [sort, { sort, direction: "desc" }],
    [`${sort}-desc`, { sort, direction: "desc" }],
    [`${sort}-asc`, { sort, direction: "asc" }],
  ]),
);

export function planSearch(db: Db, actor: Actor, text: string): SearchPlan {
  const { terms, qualifiers } = parseQuery(text);
  const bindings: Bindings = {};
  const bind = (value: SqlValue): string => {
    const name = `searched${Object.keys(bindings).length}`;
    bindings[name] = value;
    return `$${name}`;
  };
  const isSetting = ({ name }: Qualifier): boolean => name === "in" || name === "sort";
  const filters = qualifiers.filter((qualifier) => !isSetting(qualifier));
  const tests = testsOf(filters, { db, actor, bind });
  const order = settingOf(qualifiers, "sort", ORDERS).at(-1) ?? {};

  const found = findWords(db, terms, settingOf(qualifiers, "in", COLUMNS));
  const areFew = found !== undefined && !found.areUnwanted && found.ids.length <= MOST_FETCHED;
  if (areFew) tests.unshift(`issues.id IN (SELECT value FROM json_each(${bind(JSON.stringify(found.ids))}))`);
  else if (found) {
    // One byte for each id, which SQLite looks up far faster than it would build a set of them.
    const mark = `substr(CAST(${bind(marksOf(found.ids))} AS BLOB), issues.id, 1)`;
    tests.unshift(`${mark} ${found.areUnwanted ? "IS NOT" : "="} x'31'`);
  }
  return {
    where: tests.join(" AND ") || "true",
    bindings,
    source: (index) => (areFew ? "issues NOT INDEXED" : `issues INDEXED BY ${index}`),
    order,
    choosesState: qualifiers.some(isAboutState),
  };
}

export function isAboutState({ name, values }: Qualifier): boolean {
  if (name === "is") return values.some((value) => /^(open|closed|merged|unmerged)$/i.test(value));
  return ["state", "reason", "closed", "merged"].includes(name);
}

function settingOf<Choice>(qualifiers: Qualifier[], name: string, choices: Record<string, Choice>): Choice[] {
  const given = qualifiers.filter((qualifier) => qualifier.name === name);
  if (given.some(({ isNegated }) => isNegated)) refuse("invalid", `${name}: cannot be negated.`);
  return given.flatMap(({ values }) => values.map((value) => choose(name, value, choices)));
}

function testsOf(qualifiers: Qualifier[], scope: Omit<Scope, "name">): string[] {
  const testOf = (qualifier: Qualifier): string => {
    const { name, values, isNegated } = qualifier;
    const test = knownTest(qualifier);
    const either = values.map((value) => `(${test(value, { ...scope, name })})`).join(" OR ");
    // A test of a column that is null is null too, and so is its NOT.
    return isNegated ? `(${either}) IS NOT TRUE` : either;
  };
  const groups = Map.groupBy(qualifiers, (qualifier) => (!qualifier.isNegated && GROUPS[qualifier.name]) || qualifier);
  return [...groups.values()].map((group) => `(${group.map(testOf).join(" OR ")})`);
}

function knownTest({ name, text }: Qualifier): Test {
  if (Object.hasOwn(QUALIFIERS, name)) return QUALIFIERS[name] as Test;
  const advice = suggest(name, [...Object.keys(QUALIFIERS), "in", "sort"].sort());
  return refuse(
    "invalid",
    `There is no qualifier ${quote(name)}. ${advice} To search for the text ${text}, put it in quotes.`,
  );
}

/** The index cannot list what lacks a word. So where every term is negated, these are the issues to leave out. */
function findWords(db: Db, terms: Term[], columns: string[]): { ids: number[]; areUnwanted: boolean } | undefined {
  if (terms.length === 0) return undefined;
  // A word has only letters and digits, so it cannot end its quotes.
  const expressionOf = ({ phrases }: Term): string =>
    `(${phrases.map((words) => quote(words.join(" "))).join(" OR ")})`;
  const wanted = terms.filter(({ isNegated }) => !isNegated).map(expressionOf);
  const unwanted = terms.filter(({ isNegated }) => isNegated).map(expressionOf);
  const areUnwanted = wanted.length === 0;
  const expression = areUnwanted ? unwanted.join(" OR ") : [`(${wanted.join(" AND ")})`, ...unwanted].join(" NOT ");
  const match = columns.length > 0 ? `{${columns.join(" ")}}: (${expression})` : expression;
  const [list] = db.column<string | null>("SELECT group_concat(rowid) FROM issue_words($match)", { match });
  return { ids: JSON.parse(`[${list ?? ""}]`), areUnwanted };
}

/** A "1" at the place of each id, counted from one, and a "0" elsewhere. The ids come in order. */
function marksOf(ids: number[]): string {
  const marks = Buffer.alloc(ids.at(-1) ?? 0, "0");
  const one = "1".charCodeAt(0);
  for (const id of ids) marks[id - 1] = one;
  return marks.toString("latin1");
}
