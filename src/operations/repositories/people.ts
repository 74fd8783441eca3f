// Whom a commit or tag that the server writes is said to be by. As with a push, the caller may name anybody.
import * as v from "valibot";
import { isoTime } from "../../common/time.ts";
import { personFor } from "../../forge/commit-person.ts";
import type { Person } from "../../git/commits.ts";
import { Moment, Name } from "../fields.ts";
import type { RepositoryContext } from "../operation.ts";

const Part = v.pipe(Name, v.regex(/^[^<>\p{Cc}]*$/u, "must not hold <, > or a line break"));

export const GivenPerson = v.optional(
  v.object({ name: Part, email: Part, date: v.optional(v.pipe(Moment, v.minValue(0))) }),
);

export function personOrCaller({ app, sender }: RepositoryContext, given: v.InferOutput<typeof GivenPerson>): Person {
  return given ? { ...given, date: isoTime(given.date ?? app.now()) } : personFor(app, sender.name);
}
