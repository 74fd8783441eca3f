// Buildkite fills in `$NAME` when a pipeline is uploaded, and `{{matrix}}` for each job.
import type { Draft, Piece } from "./draft.ts";

const PULL = "github.event.pull_request";

/** Each fact of a build: its name in a condition, its variable, and our expression for it. */
export const FACTS: { name?: string; variable?: string; expression: string }[] = [
  { name: "build.branch", variable: "BUILDKITE_BRANCH", expression: "github.head_ref || github.ref_name" },
  { name: "build.tag", variable: "BUILDKITE_TAG", expression: "github.ref_type == 'tag' && github.ref_name || null" },
  { name: "build.commit", variable: "BUILDKITE_COMMIT", expression: "github.sha" },
  {
    name: "build.message",
    variable: "BUILDKITE_MESSAGE",
    expression: `github.event.head_commit.message || ${PULL}.title`,
  },
  { name: "build.id", variable: "BUILDKITE_BUILD_ID", expression: "github.run_id" },
  { name: "build.number", variable: "BUILDKITE_BUILD_NUMBER", expression: "github.run_number" },
  {
    name: "build.source",
    variable: "BUILDKITE_SOURCE",
    expression:
      "case(github.event_name == 'schedule', 'schedule', github.event_name == 'workflow_dispatch', 'ui', 'webhook')",
  },
  { name: "build.creator.name", variable: "BUILDKITE_BUILD_CREATOR", expression: "github.actor" },
  { name: "build.author.name", variable: "BUILDKITE_BUILD_AUTHOR", expression: "github.event.head_commit.author.name" },
  {
    name: "build.author.email",
    variable: "BUILDKITE_BUILD_AUTHOR_EMAIL",
    expression: "github.event.head_commit.author.email",
  },
  { name: "build.pull_request.id", expression: `${PULL}.number` },
  { variable: "BUILDKITE_PULL_REQUEST", expression: `${PULL}.number || 'false'` },
  {
    name: "build.pull_request.base_branch",
    variable: "BUILDKITE_PULL_REQUEST_BASE_BRANCH",
    expression: `${PULL}.base.ref`,
  },
  { name: "build.pull_request.draft", variable: "BUILDKITE_PULL_REQUEST_DRAFT", expression: `${PULL}.draft` },
  { name: "build.pull_request.labels", expression: `${PULL}.labels.*.name` },
  {
    name: "build.pull_request.repository",
    variable: "BUILDKITE_PULL_REQUEST_REPO",
    expression: `${PULL}.head.repo.clone_url`,
  },
  { name: "build.pull_request.repository.fork", expression: `${PULL}.head.repo.id != ${PULL}.base.repo.id` },
  {
    name: "pipeline.default_branch",
    variable: "BUILDKITE_PIPELINE_DEFAULT_BRANCH",
    expression: "github.event.repository.default_branch",
  },
  { name: "pipeline.repository", variable: "BUILDKITE_REPO", expression: "github.repositoryUrl" },
  { name: "pipeline.slug", variable: "BUILDKITE_PIPELINE_SLUG", expression: "github.event.repository.name" },
  { name: "organization.slug", variable: "BUILDKITE_ORGANIZATION_SLUG", expression: "github.repository_owner" },
  {
    variable: "BUILDKITE_BUILD_URL",
    expression: "format('{0}/{1}/run/{2}', github.server_url, github.repository, github.run_number)",
  },
];

/** Only a job with `parallelism` has these. */
export const PARALLEL_VARIABLES = {
  BUILDKITE_PARALLEL_JOB: "${{ strategy.job-index }}",
  BUILDKITE_PARALLEL_JOB_COUNT: "${{ strategy.job-total }}",
};

/** The name of the only dimension of a matrix that was written as a list. */
export const ONLY_DIMENSION = "value";

const ESCAPED_DOLLAR = /[$\\]\$/.source;
const MATRIX = /\{\{\s*(?<matrix>matrix)(?:\.(?<dimension>[\w-]+))?\s*\}\}/.source;
const VARIABLE = /\$(?<bare>[A-Za-z_]\w*)|\$\{(?<braced>[A-Za-z_]\w*)(?<rest>(?:[^{}]|\{[^{}]*\})*)\}/.source;

const IN_COMMANDS = new RegExp(`${ESCAPED_DOLLAR}|${MATRIX}`, "g");
const ELSEWHERE = new RegExp(`${ESCAPED_DOLLAR}|${MATRIX}|${VARIABLE}`, "g");

export function expressionFor(variable: string): string | undefined {
  return FACTS.find((fact) => fact.variable === variable)?.expression;
}

function split(text: string, pattern: RegExp, draft: Draft): Piece[] {
  const pieces: Piece[] = [];
  let position = 0;
  for (const { 0: whole, index, groups = {} } of text.matchAll(pattern)) {
    const { matrix, dimension = ONLY_DIMENSION, bare, braced = bare, rest = "" } = groups;
    pieces.push(text.slice(position, index));
    if (matrix) pieces.push({ expression: `matrix.${dimension}` });
    else pieces.push(...(braced ? substitute(braced, rest, draft) : ["$"]));
    position = index + whole.length;
  }
  return joinLiterals([...pieces, text.slice(position)]);
}

function joinLiterals(pieces: Piece[]): Piece[] {
  const joined: Piece[] = [];
  for (const piece of pieces.filter(Boolean)) {
    const isContinuation = typeof piece === "string" && typeof joined.at(-1) === "string";
    joined.push(isContinuation ? `${joined.pop()}${piece}` : piece);
  }
  return joined;
}

/** `rest` is what follows the name inside the braces, such as `:-default`. */
export function substitute(name: string, rest: string, draft: Draft): Piece[] {
  const fallback = /^:?-(.*)/s.exec(rest)?.[1];
  if (/^:\d/.test(rest)) draft.changes(`All of ${name} is used, because an expression cannot take a part of it.`);
  const own = draft.shared.env.get(name);
  if (own?.length) return own;

  const known = expressionFor(name);
  if (!known) draft.changes(`${name} came from the uploading agent. It is now the repository's variable of that name.`);
  const expression = known ?? `vars.${name}`;
  return [{ expression: fallback ? `${expression} || ${asExpression(interpolate(fallback, draft))}` : expression }];
}

export function interpolate(text: string, draft: Draft): Piece[] {
  return split(text, ELSEWHERE, draft);
}

/** The shell fills a command's variables in, so that a commit's message can never become part of the script. */
export function interpolateCommand(text: string, draft: Draft): string {
  for (const [name] of text.matchAll(/(?<=\$\{?)BUILDKITE_\w+/g)) {
    if (expressionFor(name)) draft.shared.variablesRead.add(name);
    else if (!(name in PARALLEL_VARIABLES || name in draft.env || draft.shared.env.has(name))) {
      draft.changes(`${name} is not set here.`);
    }
  }
  return asTemplate(split(text, IN_COMMANDS, draft));
}

export function asTemplate(pieces: Piece[]): string {
  const write = (piece: Piece): string => {
    return typeof piece === "string" ? piece.replaceAll("${{", "${{ '${{' }}") : `\${{ ${piece.expression} }}`;
  };
  return pieces.map(write).join("");
}

export function asExpression(pieces: Piece[]): string {
  const terms = pieces.map((piece) => (typeof piece === "string" ? literal(piece) : operand(piece.expression)));
  if (terms.length < 2) return terms[0] ?? "''";
  return `format('${terms.map((_, index) => `{${index}}`).join("")}', ${terms.join(", ")})`;
}

export function literal(text: string): string {
  return `'${text.replaceAll("'", "''")}'`;
}

/** In brackets, unless it is one name or one call. */
export function operand(expression: string): string {
  return /^[\w.*-]+(\([^()]*\))?$/.test(expression) ? expression : `(${expression})`;
}

/** For a key that takes expressions. */
export function fillIn(text: string, draft: Draft): string {
  return asTemplate(interpolate(text, draft));
}

/** For a pattern, which takes none: what is not known yet matches anything. */
export function fillInPattern(text: string, draft: Draft): string {
  const pieces = interpolate(text, draft);
  if (pieces.some((piece) => typeof piece !== "string")) draft.changes(`In ${text}, * stands for what was filled in.`);
  return pieces.map((piece) => (typeof piece === "string" ? piece : "*")).join("");
}
