import * as v from "valibot";
import { type Account, requireUser } from "../../accounts/accounts.ts";
import { Positive } from "../../common/fields.ts";
import { refuse } from "../../common/refusal.ts";
import { authorise, can, isInReach } from "../../forge/access.ts";
import { mayHear } from "../../notifications/inbox.ts";
import * as rules from "../../notifications/rules.ts";
import { whyNotPattern } from "../../workflow/patterns.ts";
import { Name, Nothing, omittable } from "../fields.ts";
import { type RepositoryContext, repositoryOperation } from "../operation.ts";

const Pattern = v.optional(
  v.pipe(
    v.string(),
    v.trim(),
    v.maxLength(255),
    v.check((pattern) => whyNotPattern(pattern) === undefined, "must be a name, or a pattern such as release/*"),
  ),
  "",
);

const RuleSummary = v.object({
  id: v.number(),
  user: v.string(),
  workflow: v.string(),
  branch: v.string(),
  job: v.string(),
  outcome: v.picklist(rules.OUTCOMES),
});
export type RuleSummary = v.InferOutput<typeof RuleSummary>;

function summarise({ id, user, workflow, branch, job, outcome }: rules.Rule): RuleSummary {
  return { id, user, workflow, branch, job, outcome };
}

function callerOf({ actor, repository }: RepositoryContext): Account {
  if (actor.kind !== "user") refuse("unauthenticated", "Sign in, or send a user's token.");
  // A public repository lets any token in, but a person's rules are not public.
  return isInReach(actor, repository) ? actor.user : refuse("forbidden", "The token is for another repository.");
}

/** A person's own, or everybody's for an administrator. */
function visibleRules(context: RepositoryContext): rules.Rule[] {
  const { app, actor, repository } = context;
  const caller = callerOf(context);
  const seesAll = can(app.db, actor, repository, "repository:settings");
  return rules.listRules(app.db, repository.id).filter(({ userId }) => seesAll || userId === caller.id);
}

export const listNotificationRules = repositoryOperation({
  route: "GET /api/repos/notification-rules",
  summary: "List the caller's rules for hearing about runs. An administrator sees everybody's",
  ability: "workflow:read",
  input: Nothing,
  output: v.object({ rules: v.array(RuleSummary) }),
  read: (context) => ({ rules: visibleRules(context).map(summarise) }),
});

export const addNotificationRule = repositoryOperation({
  route: "POST /api/repos/notification-rules",
  summary: "Hear about runs. Signing somebody else up needs repository:settings",
  ability: "workflow:follow",
  audit: "notification_rule.added",
  input: v.object({
    workflow: Pattern,
    branch: Pattern,
    job: Pattern,
    outcome: v.optional(v.picklist(rules.OUTCOMES), "failure"),
    user: omittable(Name),
  }),
  output: v.object({ rule: RuleSummary }),
  commit: (context, { user: name, ...rule }) => {
    const { app, actor, repository } = context;
    const caller = callerOf(context);
    const user = name ? requireUser(app.db, name) : caller;
    if (user.id !== caller.id) authorise(app.db, actor, repository, "repository:settings");
    if (!mayHear(app.db, user.id, repository)) refuse("invalid", `${user.name} cannot see ${repository.fullName}.`);
    return { rule: summarise(rules.addRule(app.db, repository, { ...rule, userId: user.id })) };
  },
});

export const deleteNotificationRule = repositoryOperation({
  route: "POST /api/repos/notification-rules/delete",
  summary: "Delete a rule of one's own, or as an administrator anybody's",
  ability: "workflow:follow",
  audit: "notification_rule.deleted",
  input: v.object({ rule: Positive }),
  output: Nothing,
  commit: (context, { rule: id }) => {
    const rule = visibleRules(context).find((each) => each.id === id);
    rules.deleteRule(context.app.db, rule ?? refuse("not_found", `You have no rule ${id} here.`));
    return {};
  },
});
