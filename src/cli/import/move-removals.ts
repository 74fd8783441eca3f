// Finds what has come before, and is no longer at the source.
import { type Removal, variableKey } from "../../imports/github/records.ts";
import type { Settings } from "../../imports/github/source/settings.ts";
import type { Source } from "../../imports/source.ts";
import type { Move } from "./move.ts";

async function unlisted(move: Move, kind: Removal["kind"], isListed: (key: string) => boolean): Promise<Removal[]> {
  const marks = [...(await move.marks(kind))];
  return marks.filter(([key, mark]) => mark !== "removed" && !isListed(key)).map(([key]) => ({ kind, key }));
}

export async function moveRemovals(
  move: Move,
  kind: Parameters<Source["isGone"]>[0],
  listed: Set<number>,
  mayBeHidden = false,
): Promise<void> {
  const gone: Removal[] = [];
  for (const removal of await unlisted(move, kind, (key) => listed.has(Number(key)))) {
    if (await move.source.isGone(kind, removal.key)) gone.push({ ...removal, may_be_hidden: mayBeHidden });
  }
  if (gone.length > 0) await move.post("records", { removals: gone });
}

/** With a part of them unread, a rule can look weaker than it is. Then nothing that has come is changed or removed. */
export async function moveSettingsRecords(move: Move, { records, isWhole }: Settings): Promise<void> {
  const removals: Removal[] = [];
  let isHeldBack = false;
  async function compare<Item>(kind: Removal["kind"], items: Item[], keyOf: (item: Item) => string): Promise<Item[]> {
    if (isWhole) {
      removals.push(...(await unlisted(move, kind, (key) => items.some((item) => keyOf(item) === key))));
      return items;
    }
    const arrived = await move.marks(kind);
    isHeldBack ||= arrived.size > 0;
    return items.filter((item) => !arrived.has(keyOf(item)));
  }
  const compared = {
    variables: await compare("variable", records.variables, variableKey),
    environments: await compare("environment", records.environments, ({ name }) => name),
    branch_rules: await compare("branch rule", records.branch_rules, ({ pattern }) => pattern),
    tag_rules: await compare("tag rule", records.tag_rules, ({ pattern }) => pattern),
  };
  if (isHeldBack)
    move.outcome.note("The rules and variables that came before are left as they are, since not all could be read.");
  await move.post("records", { ...records, ...compared, removals });
}
