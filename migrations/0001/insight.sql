-- What each workflow's runs added up to on each day, so that a report's cost does not grow with the number of runs.
CREATE TABLE insight_days (
  day INTEGER NOT NULL,
  workflowId INTEGER NOT NULL REFERENCES workflows ON DELETE CASCADE,
  tally TEXT NOT NULL,
  PRIMARY KEY (workflowId, day)
) STRICT;

-- The attempts that have been added, since an event may be delivered twice.
CREATE TABLE insight_counted (
  runId INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
  attempt INTEGER NOT NULL,
  PRIMARY KEY (runId, attempt)
) STRICT, WITHOUT ROWID;

-- In milliseconds of one job slot. The names are empty for runners that are in no queue.
CREATE TABLE insight_capacity (
  day INTEGER NOT NULL,
  pool TEXT NOT NULL,
  queue TEXT NOT NULL,
  offered INTEGER NOT NULL,
  used INTEGER NOT NULL,
  PRIMARY KEY (day, pool, queue)
) STRICT, WITHOUT ROWID;
