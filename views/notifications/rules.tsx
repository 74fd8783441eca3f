import type { VNode } from "preact";
import type { RuleSummary } from "../../src/operations/notifications/rules.ts";
import { Card } from "../components/blocks.tsx";
import { ActionButton, choicesOf, Field, Form, Select, Submit } from "../components/form.tsx";
import { RepositoryLayout } from "../components/layout.tsx";
import type { RepositoryHeader } from "../viewer.ts";

const HAPPENINGS: Record<RuleSummary["outcome"], string> = {
  failure: "fails or is cancelled",
  recovery: "passes after a failure",
  success: "passes",
  always: "ends",
  gate: "waits for approval",
};

function describe({ user, workflow, branch, job, outcome }: RuleSummary): string {
  const subject = `${job ? `the job ${job} of ` : ""}${workflow || "any workflow"}`;
  return `Tell ${user} when ${subject} ${HAPPENINGS[outcome]} on ${branch || "any branch"}.`;
}

export function RulesPage({ header, rules }: { header: RepositoryHeader; rules: RuleSummary[] }): VNode {
  const outcomes = choicesOf(HAPPENINGS);
  return (
    <RepositoryLayout header={header} tab="Workflows" title="Notification rules">
      <div>
        <h1>Notification rules</h1>
        <p class="muted">
          You hear once about a run, however many rules match, and about your own failed runs with no rule at all.{" "}
          <a href="/settings/notifications">Choose what is mailed</a>
        </p>
      </div>
      {rules.length > 0 && (
        <ul class="card rows">
          {rules.map((rule) => (
            <li key={rule.id}>
              <span class="grow">{describe(rule)}</span>
              <ActionButton name="delete" values={{ rule: rule.id }} confirm={`Delete this rule? ${describe(rule)}`}>
                Delete
              </ActionButton>
            </li>
          ))}
        </ul>
      )}
      <Card title="Add a rule">
        <Form name="add" class="fields">
          <div class="filters">
            <Field label="Workflow" name="workflow" placeholder="any" />
            <Field label="Branch" name="branch" suggests="branches" placeholder="any" />
            <Field label="Job" name="job" placeholder="the whole run" />
            <Select label="When it" name="outcome" options={outcomes} />
            {header.canAdminister && <Field label="Tell" name="user" suggests="people" placeholder="you" />}
          </div>
          <small>Each takes a name, or a pattern such as release/*.</small>
          <Submit>Add the rule</Submit>
        </Form>
      </Card>
    </RepositoryLayout>
  );
}
