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

// A program may give git its words as a list, as in `execFileSync("git", ["log"])`.
const GAP = String.raw`(?: +|["'], *\[? *["'])`;
const GIT = String.raw`\bgit${GAP}(?:(?:-[cC]${GAP}[^\s"']{1,200}|--[^\s"']{1,200})${GAP}){0,5}`;

// Two commits with one tree differ in all that these print.
const GIT_HISTORY = new RegExp(
  String.raw`${GIT}(?:(?:log|shortlog|describe|rev-list|merge-base|show|cat-file|blame|fetch)\b` +
    String.raw`|rev-parse(?!${GAP}--(?:show-toplevel|git-dir))|diff\b.{0,200}(?:HEAD[~^]|\.\.|origin/))`,
);
const GIT_BRANCH = new RegExp(
  String.raw`${GIT}(?:branch|symbolic-ref|rev-parse${GAP}--abbrev-ref|status(?!.{0,40}(?:--porcelain|--short|-s\b)))\b`,
);
const GIT_ALL_FILES = new RegExp(
  String.raw`${GIT}(?:ls-files|ls-tree|archive|sparse-checkout|worktree|grep.{0,200}(?:--cached|HEAD))\b`,
);

/** For git to find the files that are worth reading. It matches more than the patterns above do. */
export const MENTION_HINTS: string[] = [
  `(GITHUB|REVIEWOS)_(${OF_THE_RUN.join("|").toUpperCase()})`,
  `git( +|["'], *\\[? *["'])(-|log|shortlog|describe|rev-|merge-base|show|cat-file|blame|fetch|diff|branch|symbolic-ref|status|ls-|archive|sparse-|worktree|grep)`,
];

/** `isToolkitScript` unless it is any source file, in which `context` is as likely to be something else. */
export function pathsMentionedIn(text: string, isToolkitScript = true): ContextPath[] {
  const fields = isToolkitScript ? [...text.matchAll(TOOLKIT_FIELD)] : [];
  const names = [
    ...Array.from(text.matchAll(VARIABLE), ([, name = ""]) => name.toLowerCase()),
    ...fields.map(([, field = ""]) => TOOLKIT_FIELDS[field] ?? field),
    ...(GIT_HISTORY.test(text) ? ["sha"] : []),
    ...(GIT_BRANCH.test(text) ? ["ref"] : []),
  ];
  return names.map((name) => ["github", name]);
}

/** These see the files that a sparse checkout leaves out. */
export function readsAllFiles(text: string): boolean {
  return GIT_ALL_FILES.test(text);
}
