// Suites and their tests. A test is known by its names, so a rename makes a new one.
import { refuse } from "../common/refusal.ts";
import { isoDate } from "../common/time.ts";
import { quote, suggest } from "../common/words.ts";
import type { App } from "../store/app.ts";
import type { Bit, Db } from "../store/database.ts";
import { type ListQuery, loadMany, type Page, type PageRequest, selectPage } from "../store/query.ts";
import { OUTSIDE_ANY_TEST } from "./formats/cases.ts";

export const TEST_STATES = ["enabled", "muted", "skipped"] as const;

export type Suite = { id: number; repositoryId: number; name: string };

export type Test = {
  id: number;
  suiteId: number;
  suite: string;
  scope: string;
  name: string;
  /** The <testsuite>s around it. Null until a report has said. */
  groupName: string | null;
  definedIn: string | null;
  file: string | null;
  firstRunId: number;
  isFlaky: Bit;
  state: (typeof TEST_STATES)[number];
  reason: string | null;
  /** A date, such as 2030-01-31. */
  reviewOn: string | null;
  setBy: string | null;
  setAt: number | null;
  /** Its state was set before its group was known. */
  isStateInherited: Bit;
};

const SELECT_TESTS = "SELECT tests.*, suites.name AS suite FROM tests JOIN test_suites suites ON suites.id = suiteId";

export function listSuites(db: Db, repositoryId: number): Suite[] {
  return db.all("SELECT * FROM test_suites WHERE repositoryId = $repositoryId ORDER BY name", { repositoryId });
}

export function lookUpSuite(db: Db, repositoryId: number, name: string): Suite | undefined {
  return db.get("SELECT * FROM test_suites WHERE repositoryId = $repositoryId AND name = $name", {
    repositoryId,
    name,
  });
}

export function findSuite(db: Db, repositoryId: number, name: string): Suite {
  const suite = lookUpSuite(db, repositoryId, name);
  if (suite) return suite;
  const names = listSuites(db, repositoryId).map((each) => each.name);
  const fix = names.length > 0 ? suggest(name, names) : "A suite exists once it has been reported.";
  return refuse("not_found", `There is no suite ${quote(name)}. ${fix}`);
}

export function ensureSuite(db: Db, repositoryId: number, name: string): Suite {
  const suite = lookUpSuite(db, repositoryId, name);
  return suite ?? { id: db.insert("test_suites", { repositoryId, name }), repositoryId, name };
}

export function findTest(db: Db, repositoryId: number, id: number): Test {
  const sql = `${SELECT_TESTS} WHERE repositoryId = $repositoryId AND tests.id = $id`;
  return db.get<Test>(sql, { repositoryId, id }) ?? refuse("not_found", `This repository has no test ${id}.`);
}

export type TestFilter = { suiteId?: number; state?: Test["state"] | "quarantined" | "flaky"; q?: string };

const STATE_TESTS = {
  enabled: "state = 'enabled'",
  muted: "state <> 'enabled' AND state = 'muted'",
  skipped: "state <> 'enabled' AND state = 'skipped'",
  quarantined: "state <> 'enabled'",
  flaky: "isFlaky",
};

const TESTS: ListQuery<Omit<TestFilter, "state"> & { repositoryId: number }> = {
  select: SELECT_TESTS,
  filters: {
    repositoryId: "repositoryId = $repositoryId",
    suiteId: "suites.id = $suiteId",
    q: "instr(lower(concat_ws(' ', groupName, scope, tests.name, file)), lower($q))",
  },
  key: "tests.id",
};

export function pageOfTests(
  db: Db,
  repositoryId: number,
  { state, ...filter }: TestFilter,
  request: PageRequest,
): Page<Test> {
  return selectPage(db, { ...TESTS, where: state && STATE_TESTS[state] }, { ...filter, repositoryId }, request);
}

export function testsById(db: Db, ids: number[]): Map<number, Test> {
  return loadMany(db, SELECT_TESTS, TESTS.key, ids);
}

type Skipped = Pick<Test, "scope" | "name" | "file"> & { group: string };

export function skippedTests(db: Db, repositoryId: number, suite: string): Skipped[] {
  const suiteId = lookUpSuite(db, repositoryId, suite)?.id;
  const sql = `SELECT scope, name, file, coalesce(groupName, '') AS "group" FROM tests
               WHERE suiteId = $suiteId AND ${STATE_TESTS.skipped}`;
  return db.all(sql, { suiteId });
}

/** Each test that is muted or skipped, in a form that is only for comparing. */
export function quarantineOf(db: Db, repositoryId: number, suite: string): string[] {
  const sql = "SELECT id || state FROM tests WHERE suiteId = $suiteId AND state <> 'enabled' ORDER BY id";
  return db.column(sql, { suiteId: lookUpSuite(db, repositoryId, suite)?.id });
}

export function isOverdue({ reviewOn }: Test, now: number): boolean {
  return reviewOn !== null && reviewOn < isoDate(now);
}

export type StateChange = { state: Test["state"]; reason?: string; reviewOn?: string; by: string };

export function setTestState(app: App, { id, name }: Test, { state, reason, reviewOn, by }: StateChange): void {
  const isQuarantine = state !== "enabled";
  if (isQuarantine && name === OUTSIDE_ANY_TEST) {
    refuse("invalid", `This stands for any error that keeps its suite's tests from running, so it cannot be ${state}.`);
  }
  if (isQuarantine && !(reason && reviewOn)) {
    refuse(
      "invalid",
      `A ${state} test needs a reason and a date on which to review that, so that it is not forgotten.`,
    );
  }
  const quarantine = isQuarantine ? { reason, reviewOn } : { reason: null, reviewOn: null };
  app.db.update("tests", { id }, { state, ...quarantine, setBy: by, setAt: app.now(), isStateInherited: false });
}
