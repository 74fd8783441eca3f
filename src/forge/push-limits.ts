// GitHub's limits on the events of one push. They keep a project that moves in from publishing every old release again.
import { count } from "../common/words.ts";
import { branchOf, tagOf } from "../git/refs.ts";

const MOST_TAGS = 3;
const MOST_BRANCHES = 5000;

/** `quiet` are the refs that start no runs and send no webhooks, and `notes` say so. */
export type PushLimits = { quiet: Set<string>; notes: string[] };

/** `refs` are those that were created, moved or deleted together. */
export function limitsOn(refs: string[]): PushLimits {
  const kinds = [
    { names: refs.filter(tagOf), most: MOST_TAGS, noun: "tag", plural: "tags" },
    { names: refs.filter(branchOf), most: MOST_BRANCHES, noun: "branch", plural: "branches" },
  ];
  const over = kinds.filter(({ names, most }) => names.length > most);
  const notes = over.map(({ names, most, noun, plural }) => {
    const limit = `As on GitHub, more than ${count(most, noun, plural)} at once start none, and send no webhooks.`;
    const advice = `To run the workflows of one ${noun}, delete it here and push it by itself.`;
    return `No runs were started for the ${count(names.length, noun, plural)} in this push. ${limit}\n${advice}`;
  });
  return { quiet: new Set(over.flatMap(({ names }) => names)), notes };
}
