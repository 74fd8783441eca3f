// What a script reads of its run without an expression, as far as its text shows.
import type { ContextPath } from "../../workflow/expressions/reads.ts";

const OF_THE_RUN = [
  ...["sha", "ref", "ref_name", "ref_type", "ref_protected", "head_ref", "base_ref", "event_name", "event_path"],
  ...["actor", "actor_id", "triggering_actor", "run_id", "run_number", "run_attempt"],
  ...["workflow", "workflow_ref", "workflow_sha", "repository", "repository_owner", "repository_visibility"],
];
const VARIABLE = new RegExp(`\\b(?:GITHUB|REVIEWOS)_(${OF_THE_RUN.join("|").toUpperCase()})\\b`, "g");

/** The toolkit's `context`, as actions/github-script has it. */
const TOOLKIT_FIELDS: Record<string, string> = {
  payload: "event",
  issue: "event",
  eventName: "event_name",
  runId: "run_id",
  runNumber: "run_number",
  runAttempt: "run_attempt",
  ...Object.fromEntries(["sha", "ref", "actor", "workflow"].map((name) => [name, name])),
};
const TOOLKIT_FIELD = new RegExp(`\\bcontext\\.(${Object.keys(TOOLKIT_FIELDS).join("|")})\\b`, "g");

// Two commits with one tree differ in all that these print.
const GIT_HISTORY =
  /\bgit (?:(?:-[cC] \S{1,200}|--\S{1,200}) ){0,5}(?:log|shortlog|describe|rev-list|rev-parse(?!\s+--(?:show-toplevel|git-dir))|merge-base|show|cat-file|blame|fetch|diff\b.{0,200}(?:HEAD[~^]|\.\.|origin\/))/;
const GIT_BRANCH = /\bgit\s+(?:branch|symbolic-ref|rev-parse\s+--abbrev-ref)\b/;

export function pathsMentionedIn(text: string): ContextPath[] {
  const names = [
    ...Array.from(text.matchAll(VARIABLE), ([, name = ""]) => name.toLowerCase()),
    ...Array.from(text.matchAll(TOOLKIT_FIELD), ([, field = ""]) => TOOLKIT_FIELDS[field] ?? field),
    ...(GIT_HISTORY.test(text) ? ["sha"] : []),
    ...(GIT_BRANCH.test(text) ? ["ref"] : []),
  ];
  return names.map((name) => ["github", name]);
}
