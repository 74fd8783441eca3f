-- A test's identity gains the <testsuite>s around it, and the file that defines it. Both are null until a report says.
CREATE TABLE grouped_tests (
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
  groupName TEXT,
  definedIn TEXT,
  -- Its state was set before its group was known, and so may have been meant for another test of its name.
  isStateInherited INTEGER NOT NULL DEFAULT 0
) STRICT;
INSERT INTO grouped_tests SELECT *, NULL, NULL, 0 FROM tests;
DELETE FROM sqlite_sequence WHERE name = 'grouped_tests';
UPDATE sqlite_sequence SET name = 'grouped_tests' WHERE name = 'tests';
DROP TABLE tests;
ALTER TABLE grouped_tests RENAME TO tests;
CREATE INDEX tests_by_name ON tests (suiteId, scope, name);
CREATE INDEX tests_flaky ON tests (suiteId) WHERE isFlaky;
CREATE INDEX tests_quarantined ON tests (suiteId) WHERE state <> 'enabled';

-- A failure can turn out to be a flake later, when its commit is tested again.
ALTER TABLE test_failures ADD COLUMN isFlake INTEGER NOT NULL DEFAULT 0;
ALTER TABLE test_failures ADD COLUMN isMuted INTEGER NOT NULL DEFAULT 0;
ALTER TABLE test_runs DROP COLUMN knownFlaky;
-- Failures that the report counts, and has no case for.
ALTER TABLE test_runs ADD COLUMN unlisted INTEGER NOT NULL DEFAULT 0;
ALTER TABLE insight_counted ADD COLUMN isFlaky INTEGER NOT NULL DEFAULT 0;
