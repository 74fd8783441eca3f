// Issues, and what pull requests share with them: text, state, labels and assignees.
import * as v from "valibot";
import { Positive, YesOrNo } from "../../common/fields.ts";
import * as changes from "../../forge/issues/changes.ts";
import * as issues from "../../forge/issues/issues.ts";
import * as labels from "../../forge/issues/labels.ts";
import { reopenPull } from "../../forge/pulls/proposing.ts";
import { inTurn } from "../../forge/pulls/pulls.ts";
import { Name, Next, Nothing, omittable, toPage } from "../fields.ts";
import { repositoryOperation } from "../operation.ts";
import { acting, issueFor, needing, partFor, requirePart } from "./access.ts";
import {
  Body,
  FILTER_FIELDS,
  IssueSummary,
  LabelName,
  LabelSummary,
  State,
  summariseIssue,
  summariseLabel,
  TRIAGE_FIELDS,
} from "./shapes.ts";

const OneIssue = v.object({ issue: IssueSummary });

export const listIssues = repositoryOperation({
  route: "GET /api/repos/issues",
  summary: "List issues, newest first, and if asked the pull requests among them",
  ability: "issue:read",
  input: v.object({ ...FILTER_FIELDS, with_pulls: v.optional(YesOrNo, false) }),
  output: v.object({ issues: v.array(IssueSummary), next: Next }),
  perform: (context, { state, cursor, limit, with_pulls, ...rest }) => {
    const filter = {
      ...rest,
      kind: with_pulls ? undefined : "issue",
      state: state === "all" ? undefined : state,
    } as const;
    const found = issues.listIssues(context.app.db, context.repository, filter, limit + 1, cursor);
    const [page, next] = toPage(found, limit, ({ number }) => number);
    return { issues: page.map((issue) => summariseIssue(context, issue)), next };
  },
});

export const showIssue = needing(
  "read",
  repositoryOperation({
    route: "GET /api/repos/issues/show",
    summary: "Read an issue, or that part of a pull request",
    ability: "repository:see",
    input: v.object({ number: Positive }),
    output: OneIssue,
    perform: (context, { number }) => ({ issue: summariseIssue(context, issueFor(context, number, "read")) }),
  }),
);

export const openIssue = repositoryOperation({
  route: "POST /api/repos/issues",
  summary: "Open an issue. Labels and assignees need write access",
  ability: "issue:take-part",
  audit: "issue.opened",
  input: v.object({ title: Name, body: v.optional(Body, ""), ...TRIAGE_FIELDS }),
  output: OneIssue,
  perform: async (context, input) => {
    if (input.labels?.length || input.assignees?.length) requirePart(context, { kind: "issue" }, "manage");
    return { issue: summariseIssue(context, await acting(context, (act) => changes.openIssue(act, input))) };
  },
});

export const updateIssue = needing(
  "take-part",
  repositoryOperation({
    route: "POST /api/repos/issues/update",
    summary: "Edit, close or reopen an issue or pull request of one's own. Others', and triage, need write access",
    ability: "repository:see",
    audit: "issue.updated",
    input: v.object({
      number: Positive,
      title: v.optional(Name),
      body: v.optional(Body),
      state: omittable(State),
      state_reason: omittable(v.picklist(["completed", "not_planned"])),
      ...TRIAGE_FIELDS,
    }),
    output: OneIssue,
    perform: async (context, { number, state, state_reason: reason, ...edits }) => {
      const { app, actor, repository } = context;
      const issue = issueFor(context, number, "take-part");
      requirePart(context, issue, edits.labels || edits.assignees ? "manage" : partFor(context, issue));
      await acting(context, async (act) => {
        app.db.transaction(() => {
          changes.editIssue(act, issue, edits);
          changes.triageIssue(act, issue, edits);
        });
        // In turn, so that a pull request is not closed halfway through being merged.
        if (state === "closed") await inTurn(app, repository, async () => changes.closeIssue(act, issue, { reason }));
        if (state !== "open") return;
        if (issue.kind === "pull") await reopenPull(act, actor, issue);
        else changes.reopenIssue(act, issue);
      });
      return { issue: summariseIssue(context, issues.issueById(app.db, issue.id)) };
    },
  }),
);

export const listLabels = repositoryOperation({
  route: "GET /api/repos/labels",
  summary: "List a repository's labels",
  ability: "repository:see",
  input: Nothing,
  output: v.object({ labels: v.array(LabelSummary) }),
  perform: ({ app, repository }) => ({ labels: labels.listLabels(app.db, repository.id).map(summariseLabel) }),
});

const Colour = v.pipe(
  v.string(),
  v.regex(/^#?[0-9a-f]{6}$/i, "must be six hex digits, such as d9485f"),
  v.transform((colour) => colour.slice(-6).toLowerCase()),
);

export const saveLabel = needing(
  "manage",
  repositoryOperation({
    route: "POST /api/repos/labels",
    summary: "Create a label, or change the one with this name",
    ability: "repository:see",
    audit: "label.saved",
    input: v.object({
      name: LabelName,
      colour: omittable(Colour),
      description: v.optional(v.pipe(v.string(), v.maxLength(100))),
    }),
    output: v.object({ label: LabelSummary }),
    perform: (context, label) => {
      requirePart(context, { kind: "pull" }, "manage");
      return { label: summariseLabel(labels.saveLabel(context.app.db, context.repository.id, label)) };
    },
  }),
);

export const deleteLabel = needing(
  "manage",
  repositoryOperation({
    route: "POST /api/repos/labels/delete",
    summary: "Delete a label, from every issue and pull request too",
    ability: "repository:see",
    audit: "label.deleted",
    input: v.object({ name: Name }),
    output: Nothing,
    perform: (context, { name }) => {
      requirePart(context, { kind: "pull" }, "manage");
      labels.deleteLabel(context.app.db, context.repository.id, name);
      return {};
    },
  }),
);
