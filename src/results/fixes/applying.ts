import type { Actor } from "../../accounts/actor.ts";
import { refuse } from "../../common/refusal.ts";
import type { Pull } from "../../forge/pulls/pulls.ts";
import type { ApplyRequest } from "../../forge/pulls/suggested-changes.ts";
import type { Repository } from "../../forge/repositories.ts";
import type { App } from "../../store/app.ts";
import { lastLineOf } from "./edits.ts";
import { offersFor } from "./offers.ts";

/** A report's fixes are never edited, and a new report's have new ids. So what is applied is what was seen. */
export async function chosenFixes(
  { app, actor, repository }: { app: App; actor: Actor; repository: Repository },
  pull: Pull,
  ids: number[],
): Promise<ApplyRequest["fixes"]> {
  if (ids.length === 0) return undefined;
  if (actor.kind !== "user") refuse("forbidden", "Only a person can apply what a tool suggests.");
  const offers = new Map((await offersFor(app, repository, pull)).offers.map((offer) => [offer.id, offer]));
  const chosen = [...new Set(ids)].map((id) => {
    const reasons = "It has been applied, its lines have changed, or a later run has replaced it.";
    return offers.get(id) ?? refuse("conflict", `Fix ${id} is not on offer for #${pull.number}. ${reasons}`);
  });
  const replacements = chosen
    .flatMap(({ edits }) => edits)
    .map((edit) => ({ path: edit.path, first: edit.line, last: lastLineOf(edit), lines: edit.added }));
  return { replacements, sources: [...new Set(chosen.map(({ source }) => source))] };
}
