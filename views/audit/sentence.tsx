import type { ComponentChildren, VNode } from "preact";
import { JOB_ACTOR_NAME } from "../../src/accounts/actor.ts";
import { COMMAND_LINE, NOT_SIGNED_IN } from "../../src/accounts/audit.ts";
import type { AuditEntrySummary } from "../../src/operations/accounts/audit.ts";
import { templateOf } from "./sentences.ts";
import { type Subject, subjectOf } from "./subjects.ts";

const FIELD = /\{(\w+)\}/g;
const OPTIONAL_PART = /\[([^\]]*)\]/g;

const ACTORS = new Map([
  [COMMAND_LINE, "An operator at the server"],
  [NOT_SIGNED_IN, "Somebody"],
  [JOB_ACTOR_NAME, "A job"],
]);

/** `isInRepository` is for a repository's own log, where saying so each time would be noise. */
export function AuditSentence({
  entry,
  isInRepository,
}: {
  entry: AuditEntrySummary;
  isInRepository?: boolean;
}): VNode {
  const isRecorded = (part: string): boolean =>
    [...part.matchAll(FIELD)].every(([, name = ""]) => subjectOf(entry, name));
  let template = templateOf(entry.verb, entry.detail).replace(OPTIONAL_PART, (_, part) =>
    isRecorded(part) ? part : "",
  );
  if (entry.repository && !isInRepository && !template.includes("{repository}")) template += " in {repository}";

  const described = ACTORS.get(entry.actor);
  const parts = template.split(FIELD).map((part, index) => (index % 2 === 0 ? part : shown(subjectOf(entry, part))));
  return (
    <p class="sentence">
      {described ?? shown({ text: entry.actor, href: `/${entry.actor}` })} {parts}.
    </p>
  );
}

function shown(subject: Subject | undefined): ComponentChildren {
  // A value of over 200 characters is not kept.
  if (!subject) return "(not recorded)";
  return subject.href ? <a href={subject.href}>{subject.text}</a> : <b>{subject.text}</b>;
}
