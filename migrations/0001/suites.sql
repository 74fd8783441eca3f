CREATE TABLE test_suites (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  repositoryId INTEGER NOT NULL REFERENCES repositories ON DELETE CASCADE,
  name TEXT NOT NULL,
  UNIQUE (repositoryId, name)
) STRICT;

CREATE TABLE tests (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  suiteId INTEGER NOT NULL REFERENCES test_suites ON DELETE CASCADE,
  scope TEXT NOT NULL,
  name TEXT NOT NULL,
  file TEXT,
  -- How far back its history has to be looked for.
  firstRunId INTEGER NOT NULL,
  isFlaky INTEGER NOT NULL DEFAULT 0,
  -- It has been flaky at some time, on some branch.
  hasWavered INTEGER NOT NULL DEFAULT 0,
  state TEXT NOT NULL DEFAULT 'enabled' CHECK (state IN ('enabled', 'muted', 'skipped')),
  reason TEXT,
  reviewOn TEXT,
  setBy TEXT,
  setAt INTEGER,
  UNIQUE (suiteId, scope, name)
) STRICT;
CREATE INDEX tests_flaky ON tests (suiteId) WHERE isFlaky;
CREATE INDEX tests_quarantined ON tests (suiteId) WHERE state <> 'enabled';

-- One report. It is written in batches, and has no verdict until the last.
CREATE TABLE test_runs (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  suiteId INTEGER NOT NULL REFERENCES test_suites ON DELETE CASCADE,
  key TEXT NOT NULL,
  sha TEXT NOT NULL,
  -- Differs from sha when a pull request's merge commit was checked out.
  testedSha TEXT NOT NULL,
  branch TEXT NOT NULL,
  pull INTEGER,
  jobId INTEGER REFERENCES jobs ON DELETE SET NULL,
  isTrusted INTEGER NOT NULL,
  tags TEXT NOT NULL,
  isCut INTEGER NOT NULL,
  passed INTEGER NOT NULL,
  failed INTEGER NOT NULL,
  skipped INTEGER NOT NULL,
  milliseconds REAL NOT NULL,
  -- Of the failures, those of quarantined tests, and those of other tests that were already known to be flaky.
  muted INTEGER NOT NULL DEFAULT 0,
  knownFlaky INTEGER NOT NULL DEFAULT 0,
  newlyFlaky TEXT NOT NULL DEFAULT '[]',
  verdict TEXT,
  -- Its executions of tests with a greater id are counted in test_totals. Null once none is.
  countedAbove INTEGER DEFAULT 0,
  createdAt INTEGER NOT NULL,
  UNIQUE (suiteId, key)
) STRICT;
CREATE INDEX test_runs_by_suite ON test_runs (suiteId);
CREATE INDEX test_runs_by_branch ON test_runs (suiteId, branch);
CREATE INDEX test_runs_by_sha ON test_runs (sha);
CREATE INDEX test_runs_by_job ON test_runs (jobId) WHERE jobId IS NOT NULL;
CREATE INDEX test_runs_by_age ON test_runs (createdAt);

-- There is no index by test, so a report only appends. A test's history is one look-up in each of its suite's runs.
CREATE TABLE test_executions (
  runId INTEGER NOT NULL REFERENCES test_runs ON DELETE CASCADE,
  testId INTEGER NOT NULL,
  tags TEXT NOT NULL,
  result TEXT NOT NULL,
  microseconds INTEGER NOT NULL,
  retries INTEGER NOT NULL,
  PRIMARY KEY (runId, testId, tags)
) STRICT, WITHOUT ROWID;

-- For each execution that failed, at last or before a retry.
CREATE TABLE test_failures (
  runId INTEGER NOT NULL,
  testId INTEGER NOT NULL,
  tags TEXT NOT NULL,
  message TEXT NOT NULL,
  stack TEXT NOT NULL,
  path TEXT,
  line INTEGER,
  PRIMARY KEY (runId, testId, tags),
  FOREIGN KEY (runId, testId, tags) REFERENCES test_executions ON DELETE CASCADE
) STRICT;

-- The empty name stands for all of a suite's branches together.
CREATE TABLE test_branches (
  id INTEGER PRIMARY KEY,
  suiteId INTEGER NOT NULL REFERENCES test_suites ON DELETE CASCADE,
  name TEXT NOT NULL,
  UNIQUE (suiteId, name)
) STRICT;

-- Running sums of the recent executions, so that ranking reads one row for each test.
CREATE TABLE test_totals (
  branchId INTEGER NOT NULL REFERENCES test_branches ON DELETE CASCADE,
  testId INTEGER NOT NULL,
  executions INTEGER NOT NULL,
  failures INTEGER NOT NULL,
  retried INTEGER NOT NULL,
  microseconds INTEGER NOT NULL,
  PRIMARY KEY (branchId, testId)
) STRICT, WITHOUT ROWID;

CREATE TABLE test_owner_rules (
  id INTEGER PRIMARY KEY,
  repositoryId INTEGER NOT NULL REFERENCES repositories ON DELETE CASCADE,
  pattern TEXT NOT NULL,
  owner TEXT NOT NULL,
  UNIQUE (repositoryId, pattern)
) STRICT;

CREATE TABLE test_monitors (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  suiteId INTEGER NOT NULL REFERENCES test_suites ON DELETE CASCADE,
  testId INTEGER,
  branch TEXT,
  condition TEXT NOT NULL,
  threshold REAL NOT NULL,
  runs INTEGER NOT NULL,
  isInAlarm INTEGER NOT NULL DEFAULT 0,
  measured REAL,
  changedAt INTEGER
) STRICT;
CREATE INDEX test_monitors_by_suite ON test_monitors (suiteId);

-- The node of each item, as it was decided when the first shard asked.
CREATE TABLE test_splits (
  repositoryId INTEGER NOT NULL REFERENCES repositories ON DELETE CASCADE,
  digest TEXT NOT NULL,
  -- A workflow run can be re-run at any time, so its split lasts as long as it does.
  runId INTEGER REFERENCES runs ON DELETE CASCADE,
  usedAt INTEGER NOT NULL,
  note TEXT NOT NULL,
  nodes TEXT NOT NULL,
  PRIMARY KEY (repositoryId, digest)
) STRICT;
CREATE INDEX test_splits_by_run ON test_splits (runId, usedAt);
