// What the rules for branches and for tags have in common.
import * as v from "valibot";
import { Words } from "../../common/fields.ts";
import { can } from "../../forge/access.ts";
import { type BypassList, namesOf } from "../../forge/bypass.ts";
import { whyNotPattern } from "../../workflow/patterns.ts";
import { Name } from "../fields.ts";
import type { RepositoryContext } from "../operation.ts";

const MOST_BYPASSERS = 50;

export function patternOf(kind: string, name: string, pattern: string): v.GenericSchema<string> {
  return v.pipe(
    Name,
    v.regex(/^(?!!|refs\/)\S+$/, `must be a ${kind}'s short name, such as ${name}, or a pattern such as ${pattern}`),
    v.check((text) => whyNotPattern(text) === undefined, `must be a pattern such as ${pattern}`),
  );
}

export const BypassNames = v.optional(
  v.pipe(Words, v.maxLength(MOST_BYPASSERS), v.description("Users, and teams as organisation/team.")),
  [],
);

export const ShownBypass = v.optional(
  v.pipe(v.array(v.string()), v.description("Who may bypass it. Only administrators are told.")),
);

/** The list says whose credentials are worth stealing. */
export function bypassNamer({ app, actor, repository }: RepositoryContext): (list: BypassList) => string[] | undefined {
  const maySee = can(app.db, actor, repository, "repository:people");
  return (list) => (maySee ? namesOf(app.db, repository, list) : undefined);
}
