import type { VNode } from "preact";
import { count } from "../../src/common/words.ts";
import type { RuleSummary } from "../../src/operations/pulls/protection.ts";
import { Card } from "../components/blocks.tsx";
import { FoldedForm } from "../components/folded-form.tsx";
import { ActionButton, Checkbox, Field, Form, Submit, TextArea } from "../components/form.tsx";
import { RepositorySettingsLayout } from "../components/settings-layout.tsx";
import type { RepositoryHeader } from "../viewer.ts";

type RulesProps = { header: RepositoryHeader; defaultBranch: string; rules: RuleSummary[]; recent_checks: string[] };

export function BranchRulesPage({ header, defaultBranch, rules, recent_checks }: RulesProps): VNode {
  return (
    <RepositorySettingsLayout header={header} section="Branches">
      <p class="muted">
        Nobody, not even an administrator, can force-push or delete a protected branch. Every rule that matches a branch
        applies to it.
      </p>
      {rules.map((rule) => (
        <Card
          key={rule.branch}
          title={<code class="ref">{rule.branch}</code>}
          actions={
            <ActionButton
              name="unprotect"
              confirm={`Delete the rule for ${rule.branch}? Anybody who can write may then push to it, with no review or check.`}
              values={{ branch: rule.branch }}
              tone="danger"
            >
              Delete the rule
            </ActionButton>
          }
        >
          <div class="remark">
            <p>{describe(rule)}</p>
            <FoldedForm summary="Edit" name="edit" values={{ branch: rule.branch }} saved={requirementsOf(rule)}>
              <Requirements rule={rule} recent={recent_checks} />
              <Submit>Save the rule</Submit>
            </FoldedForm>
          </div>
        </Card>
      ))}
      <Card title="Protect a branch">
        <Form name="protect" class="fields">
          <Field
            label="Branch"
            name="branch"
            suggests="branches"
            value={rules.length === 0 ? defaultBranch : undefined}
            hint="A name, or a pattern such as release/*."
            required
          />
          <Requirements recent={recent_checks} />
          <Submit>Protect</Submit>
        </Form>
      </Card>
    </RepositorySettingsLayout>
  );
}

function requirementsOf(rule: RuleSummary): Partial<RuleSummary> {
  const { branch: _, ...requirements } = rule;
  return requirements;
}

function describe({ required_checks: checks, required_approvals: approvals, ...rule }: RuleSummary): string {
  const sentences = [
    checks.length > 0 && `Requires ${checks.join(", ")} to pass.`,
    approvals > 0 &&
      `Requires ${count(approvals, "approval")}${rule.dismiss_stale_approvals ? " of the last push" : ""}.`,
    rule.require_code_owners && "Requires the approval of code owners.",
    rule.require_resolved_threads && "Requires every thread to be resolved.",
    rule.require_up_to_date && !rule.merge_queue && "Requires branches to be up to date.",
    rule.merge_queue && "Changes land through the merge queue.",
  ];
  const requirements = sentences.filter(Boolean).join(" ") || "Takes any push that is not forced.";
  return rule.bypass?.length ? `${requirements} May be bypassed by ${rule.bypass.join(", ")}.` : requirements;
}

export function BypassField({ names = [], effect }: { names?: string[]; effect: string }): VNode {
  return (
    <Field
      label="Who may bypass this rule"
      name="bypass"
      value={names.join(", ")}
      suggests="people"
      takesSeveral
      hint={`Users, apps as name[bot], and teams as organisation/team. ${effect} Each time is in the audit log.`}
    />
  );
}

function Requirements({ rule, recent }: { rule?: RuleSummary; recent: string[] }): VNode {
  const reported = recent.length > 0 ? ` Reported lately: ${recent.join(" · ")}` : "";
  return (
    <>
      <TextArea
        label="Required checks"
        name="required_checks"
        value={rule?.required_checks.join("\n")}
        hint={`One name to a line. A matrix job's name stands for all of its legs.${reported}`}
      />
      <Field
        label="Required approvals"
        name="required_approvals"
        type="number"
        value={String(rule?.required_approvals ?? 0)}
        hint="With one or more, changes arrive only by pull request."
      />
      <Checkbox
        label="A new push needs new approvals"
        name="dismiss_stale_approvals"
        checked={rule?.dismiss_stale_approvals}
      />
      <Checkbox
        label="Code owners have to approve"
        name="require_code_owners"
        checked={rule?.require_code_owners}
        hint="One owner of each changed file, as the base branch's CODEOWNERS names them."
      />
      <Checkbox
        label="Every thread has to be resolved"
        name="require_resolved_threads"
        checked={rule?.require_resolved_threads}
      />
      <Checkbox
        label="A branch has to be up to date"
        name="require_up_to_date"
        checked={rule?.require_up_to_date}
        hint="So that what lands is what was tested. A merge queue sees to that by itself."
      />
      <Checkbox
        label="Land changes through a merge queue"
        name="merge_queue"
        checked={rule?.merge_queue}
        hint={`The workflows of the required checks need "on: merge_group".`}
      />
      <Field
        label="Queue timeout, in minutes"
        name="queue_timeout_minutes"
        type="number"
        value={String(rule?.queue_timeout_minutes ?? 60)}
        hint="How long the entry at the front may wait for its checks."
      />
      <BypassField names={rule?.bypass} effect="They can push and merge without meeting it." />
    </>
  );
}
