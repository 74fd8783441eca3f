import type { VNode } from "preact";
import { count } from "../../src/common/words.ts";
import type { MonitorSummary } from "../../src/operations/test-results/shapes.ts";
import { Card } from "../components/blocks.tsx";
import { ActionButton, Field, Form, Select } from "../components/form.tsx";
import { RepositoryLayout } from "../components/layout.tsx";
import type { RepositoryHeader } from "../viewer.ts";

const CONDITIONS = {
  fail_rate: { label: "Fail rate (%)", subject: "fail rate", unit: "%" },
  flaky: { label: "Flaky tests", subject: "number of flaky tests", unit: "" },
  duration: { label: "Duration (seconds)", subject: "mean duration", unit: "s" },
};

export function describeMonitor({ suite, test, branch, condition, threshold, runs, measured }: MonitorSummary): string {
  const { subject, unit } = CONDITIONS[condition];
  const watched = `${test ? `test ${test} of ` : ""}${suite}${branch ? ` on ${branch}` : ""}`;
  const span = condition === "flaky" ? "" : `, over ${count(runs, "report")},`;
  const reading = measured === null ? "has not been measured" : `is ${Number(measured.toFixed(2))}${unit}`;
  return `The ${subject} of ${watched}${span} ${reading}. The limit is ${threshold}${unit}.`;
}

type SettingsProps = {
  header: RepositoryHeader;
  suites: string[];
  rules: { pattern: string; owned_by: string }[];
  monitors: MonitorSummary[];
  canDecide: boolean;
};

export function TestSettingsPage({ header, suites, rules, monitors, canDecide }: SettingsProps): VNode {
  const conditions = Object.entries(CONDITIONS).map(([value, { label }]) => ({ value, label }));
  return (
    <RepositoryLayout header={header} tab="Tests" title="Test owners and monitors">
      <h1>Owners and monitors</h1>
      <Card title="Owners">
        <p class="muted figure-note">
          A test belongs to whoever CODEOWNERS names for its file, unless a rule here matches. The last match decides.
        </p>
        <ul class="rows">
          {rules.map(({ pattern, owned_by }) => (
            <li key={pattern}>
              <code class="grow">{pattern}</code>
              <span>{owned_by}</span>
              {canDecide && (
                <ActionButton
                  name="disown"
                  values={{ pattern }}
                  confirm={`Delete the rule for ${pattern}? It no longer gives those tests to ${owned_by}.`}
                >
                  Delete
                </ActionButton>
              )}
            </li>
          ))}
        </ul>
        {canDecide && (
          <Form name="own" class="filters figure-note">
            <Field label="Files" name="pattern" placeholder="test/billing/" required />
            <Field label="Team or person" name="owned_by" placeholder={`@${header.owner}/billing`} required />
            <button type="submit">Add the rule</button>
          </Form>
        )}
      </Card>
      <Card title="Monitors">
        <p class="muted figure-note">
          A monitor sends the <code>test:monitor</code> webhook once when it goes over its limit, and once when it
          recovers. Muted tests do not count.
        </p>
        <ul class="rows">
          {monitors.map((monitor) => (
            <li key={monitor.id}>
              <span class={monitor.state === "alarm" ? "badge error" : "badge"}>{monitor.state}</span>
              <span class="grow">{describeMonitor(monitor)}</span>
              {canDecide && (
                <ActionButton
                  name="unwatch"
                  values={{ monitor: monitor.id }}
                  confirm="Delete this monitor? It sends no more alarms."
                >
                  Delete
                </ActionButton>
              )}
            </li>
          ))}
        </ul>
        {canDecide && suites.length > 0 && (
          <Form name="watch" class="filters figure-note">
            <Select label="Suite" name="suite" options={suites} />
            <Field label="Branch" name="branch" suggests="branches" placeholder="any" />
            <Select label="Measure" name="condition" options={conditions} />
            <Field label="Limit" name="threshold" type="number" required />
            <Field label="Latest reports" name="runs" type="number" value="20" />
            <button type="submit">Add the monitor</button>
          </Form>
        )}
      </Card>
    </RepositoryLayout>
  );
}
