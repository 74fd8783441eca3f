// A repository's findings, and what its writers decide about them.

import { setImmediate } from "node:timers/promises";
import * as v from "valibot";
import { Positive } from "../../common/fields.ts";
import { refuse } from "../../common/refusal.ts";
import { isoTime } from "../../common/time.ts";
import { announceFindings } from "../../results/findings/check.ts";
import {
  type Dismissal,
  decideFinding,
  EVENT_KINDS,
  findFindingId,
  historyOf,
} from "../../results/findings/history.ts";
import * as listing from "../../results/findings/listing.ts";
import { offsetOf } from "../../store/query.ts";
import { Direction, Name, omittable, PAGE_FIELDS, PAGE_INFO, Time } from "../fields.ts";
import { type RepositoryContext, repositoryOperation } from "../operation.ts";
import { requireTrusted } from "./access.ts";
import { scopeOf } from "./scope.ts";
import * as shapes from "./shapes.ts";

const Sort = v.picklist(Object.keys(listing.SORTS) as (keyof typeof listing.SORTS)[]);

const STATES_MEANT = {
  open: ["open"],
  dismissed: ["dismissed"],
  fixed: ["fixed"],
  closed: ["dismissed", "fixed"],
  all: listing.FINDING_STATES,
} as const;

export const listFindings = repositoryOperation({
  route: "GET /api/repos/findings",
  summary: "List what scanners have found on the default branch, or on another ref, a pull request or a run",
  ability: "finding:read",
  input: v.object({
    ref: v.pipe(omittable(Name), v.description("A branch, or a whole ref such as refs/tags/v1.")),
    pull: omittable(Positive),
    run: omittable(Positive),
    state: v.optional(v.picklist([...listing.FINDING_STATES, "closed", "all"]), "open"),
    severity: v.pipe(omittable(shapes.Severity), v.description("This or worse.")),
    exact_severity: omittable(shapes.Severity),
    tool: omittable(Name),
    tool_guid: omittable(Name),
    rule: omittable(Name),
    path: v.pipe(omittable(Name), v.description("The start of a path.")),
    q: v.pipe(omittable(Name), v.description("Text in the message, the path or the rule's id.")),
    sort: v.optional(Sort, "severity"),
    direction: Direction,
    ...PAGE_FIELDS,
  }),
  output: v.object({
    findings: v.array(shapes.FindingSummary),
    counts: v.object({ open: v.number(), dismissed: v.number(), fixed: v.number() }),
    analyses: v.pipe(v.array(shapes.AnalysisSummary), v.description("With none, nothing has been scanned.")),
    ...PAGE_INFO,
  }),
  read: async (context, input) => {
    requireTrusted(context);
    const { db } = context.app;
    const { severity, tool, tool_guid: toolGuid, rule, path, q: words } = input;
    const states = STATES_MEANT[input.state];
    const filter = { states, severity, exactSeverity: input.exact_severity, tool, toolGuid, rule, path, words };
    const scope = scopeOf(context, input);
    const counts = listing.countByState(db, scope, filter);
    await setImmediate();
    const { limit, direction } = input;
    const request = { limit, cursor: offsetOf(input), direction, sort: listing.SORTS[input.sort] };
    const { rows, next } = listing.pageOfFindings(db, scope, filter, request);
    const total = [...states].reduce((sum, state) => sum + counts[state], 0);
    const findings = shapes.summariseFindings(db, rows);
    return { findings, counts, analyses: scope.analyses.map(shapes.summariseAnalysis), next, total };
  },
});

const OneFinding = v.object({
  finding: shapes.FindingSummary,
  instances: v.pipe(v.array(shapes.FindingSummary), v.description("Its latest on each ref, for each category.")),
  history: v.array(
    v.object({
      kind: v.picklist(EVENT_KINDS),
      sha: v.nullable(v.string()),
      actor: v.nullable(v.string()),
      reason: v.nullable(v.string()),
      comment: v.nullable(v.string()),
      at: Time,
    }),
  ),
});

function oneFinding({ app: { db }, repository }: RepositoryContext, number: number): v.InferOutput<typeof OneFinding> {
  const id = findFindingId(db, repository, number);
  const sightings = listing.sightingsOf(db, repository, id);
  const instances = shapes.summariseFindings(
    db,
    sightings.map(({ instance }) => instance),
  );
  for (const [index, instance] of instances.entries()) {
    if (instance.state === "open" && !sightings[index]?.isPresent) instance.state = "fixed";
  }
  const finding = instances[0] ?? refuse("not_found", `No analysis that had finding ${number} is kept any longer.`);
  const history = historyOf(db, id).map(({ kind, sha, actor, reason, comment, createdAt }) => {
    return { kind, sha, actor, reason, comment, at: isoTime(createdAt) };
  });
  return { finding, instances, history };
}

export const showFinding = repositoryOperation({
  route: "GET /api/repos/findings/show",
  summary: "Read a finding, with where it has been seen and its history",
  ability: "finding:read",
  input: v.object({ finding: Positive }),
  output: OneFinding,
  read: (context, { finding }) => {
    requireTrusted(context);
    return oneFinding(context, finding);
  },
});

function decide(context: RepositoryContext, number: number, dismissal?: Dismissal): v.InferOutput<typeof OneFinding> {
  const { app, repository, sender } = context;
  decideFinding(app, findFindingId(app.db, repository, number), sender, dismissal);
  announceFindings(app, repository.id);
  return oneFinding(context, number);
}

export const dismissFinding = repositoryOperation({
  route: "POST /api/repos/findings/dismiss",
  summary: "Dismiss a finding, on every branch and pull request, until somebody reopens it",
  ability: "finding:write",
  audit: "finding.dismissed",
  input: v.object({
    finding: Positive,
    reason: shapes.DismissalReason,
    comment: omittable(v.pipe(v.string(), v.trim(), v.maxLength(280))),
  }),
  output: OneFinding,
  commit: (context, { finding, ...dismissal }) => decide(context, finding, dismissal),
});

export const reopenFinding = repositoryOperation({
  route: "POST /api/repos/findings/reopen",
  summary: "Take back a finding's dismissal",
  ability: "finding:write",
  audit: "finding.reopened",
  input: v.object({ finding: Positive }),
  output: OneFinding,
  commit: (context, { finding }) => decide(context, finding),
});
