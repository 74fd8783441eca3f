CREATE INDEX runs_by_finish ON runs (finishedAt) WHERE finishedAt IS NOT NULL;

-- The logs of every run that had finished by this time are gone.
CREATE TABLE log_expiry (
  id INTEGER PRIMARY KEY CHECK (id = 1),
  finishedAt INTEGER NOT NULL
) STRICT;
