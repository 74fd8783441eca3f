// What people decide about tests: their states, their owners, and what to watch.

import * as v from "valibot";
import { Numeric, Positive } from "../../common/fields.ts";
import { refuse } from "../../common/refusal.ts";
import * as monitors from "../../test-results/monitors.ts";
import * as owners from "../../test-results/owners.ts";
import { withTestResultsLock } from "../../test-results/runs.ts";
import * as tests from "../../test-results/tests.ts";
import { Name, Nothing, omittable } from "../fields.ts";
import { repositoryOperation } from "../operation.ts";
import { FollowUp } from "../steps.ts";
import { MonitorSummary, summariseMonitor, TestSummary, testSummariser } from "./shapes.ts";

const DATE_HINT = "must be a date, such as 2030-01-31";
const CalendarDate = v.pipe(
  v.string(),
  v.isoDate(DATE_HINT),
  v.check((date) => new Date(date).toJSON()?.startsWith(date) === true, DATE_HINT),
);

export const setTestState = repositoryOperation({
  route: "POST /api/repos/tests/state",
  summary: "Mute, skip or enable a test. Muting and skipping need a reason and a review date",
  ability: "workflow:control",
  audit: "test.state_set",
  input: v.object({
    test: Positive,
    state: v.picklist(tests.TEST_STATES),
    reason: omittable(v.pipe(v.string(), v.trim(), v.maxLength(200))),
    review_on: omittable(CalendarDate),
  }),
  output: v.object({ test: TestSummary }),
  prepare: (context) => testSummariser(context),
  commit: ({ app, repository, sender, addToAudit }, { test: id, state, reason, review_on: reviewOn }, summarise) => {
    const test = tests.findTest(app.db, repository.id, id);
    addToAudit({ name: test.name.slice(0, 200) });
    tests.setTestState(app, test, { state, reason, reviewOn, by: sender.name });
    return { test: summarise(tests.findTest(app.db, repository.id, id)) };
  },
});

export const listTestOwners = repositoryOperation({
  route: "GET /api/repos/tests/owners",
  summary: "List the rules that give tests an owner, beyond CODEOWNERS. The last that matches decides",
  ability: "workflow:read",
  input: Nothing,
  output: v.object({ rules: v.array(v.object({ pattern: v.string(), owned_by: v.string() })) }),
  read: ({ app, repository }) => ({
    rules: owners.listOwnerRules(app.db, repository.id).map(({ pattern, owner }) => ({ pattern, owned_by: owner })),
  }),
});

export const setTestOwner = repositoryOperation({
  route: "POST /api/repos/tests/owners",
  summary: "Give the tests whose files match a CODEOWNERS pattern to a team or a person",
  ability: "workflow:control",
  audit: "test_owner.set",
  input: v.object({ pattern: Name, owned_by: Name }),
  output: Nothing,
  commit: ({ app, repository }, { pattern, owned_by }) => {
    owners.setOwnerRule(app.db, repository.id, { pattern, owner: owned_by });
    return {};
  },
});

export const deleteTestOwner = repositoryOperation({
  route: "POST /api/repos/tests/owners/delete",
  summary: "Delete a rule",
  ability: "workflow:control",
  audit: "test_owner.deleted",
  input: v.object({ pattern: Name }),
  output: Nothing,
  commit: ({ app, repository }, { pattern }) => {
    owners.deleteOwnerRule(app.db, repository.id, pattern);
    return {};
  },
});

export const listTestMonitors = repositoryOperation({
  route: "GET /api/repos/tests/monitors",
  summary: "List monitors, with what each last measured",
  ability: "workflow:read",
  input: Nothing,
  output: v.object({ monitors: v.array(MonitorSummary) }),
  read: ({ app, repository }) => ({ monitors: monitors.listMonitors(app.db, repository.id).map(summariseMonitor) }),
});

export const createTestMonitor = repositoryOperation({
  route: "POST /api/repos/tests/monitors",
  summary: "Watch a suite, or one of its tests, for going over a threshold",
  ability: "workflow:control",
  audit: "test_monitor.created",
  input: v.object({
    suite: Name,
    test: omittable(Positive),
    branch: omittable(Name),
    condition: v.picklist(monitors.CONDITIONS),
    threshold: v.pipe(Numeric, v.minValue(0), v.description("A percentage, a number of tests, or seconds.")),
    runs: omittable(v.pipe(Positive, v.maxValue(100))),
  }),
  output: v.object({ monitor: MonitorSummary }),
  commit: ({ app, repository }, { suite, test = null, branch = null, runs = 20, condition, threshold }) => {
    const { db } = app;
    const suiteId = tests.findSuite(db, repository.id, suite).id;
    if (test && tests.findTest(db, repository.id, test).suiteId !== suiteId) {
      refuse("invalid", `Test ${test} is not in the suite ${suite}.`);
    }
    const id = monitors.createMonitor(db, repository.id, { suiteId, testId: test, branch, condition, threshold, runs });
    return new FollowUp(async () => {
      await withTestResultsLock(app, repository.id, () => monitors.checkMonitors(app, repository.id, suiteId));
      return { monitor: summariseMonitor(monitors.findMonitor(db, repository.id, id)) };
    });
  },
});

export const deleteTestMonitor = repositoryOperation({
  route: "POST /api/repos/tests/monitors/delete",
  summary: "Delete a monitor",
  ability: "workflow:control",
  audit: "test_monitor.deleted",
  input: v.object({ monitor: Positive }),
  output: Nothing,
  commit: ({ app, repository }, { monitor }) => {
    monitors.deleteMonitor(app.db, monitors.findMonitor(app.db, repository.id, monitor));
    return {};
  },
});
