-- For a job that may be reused: whether that is being asked, why it ran, or whose result it has.
ALTER TABLE jobs ADD COLUMN reuse TEXT;

-- The inputs of each such job that went to a runner. Once it has ended, the row says whether those inputs pass.
CREATE TABLE reuse_entries (
  jobId INTEGER PRIMARY KEY REFERENCES jobs ON DELETE CASCADE,
  repositoryId INTEGER NOT NULL,
  key TEXT NOT NULL,
  -- The same for one job from run to run, whatever its inputs are.
  slot TEXT NOT NULL,
  -- A digest for each input, by its name.
  inputs TEXT NOT NULL,
  -- Of the secrets and variables when the key was made.
  stamp TEXT NOT NULL,
  hasPassed INTEGER NOT NULL DEFAULT 0,
  -- Why nothing can stand in for running it, although it passed.
  obstacle TEXT,
  artifacts INTEGER NOT NULL DEFAULT 0,
  createdAt INTEGER NOT NULL,
  endedAt INTEGER,
  seal TEXT
) STRICT;
CREATE INDEX reuse_entries_by_key ON reuse_entries (repositoryId, key, endedAt);
CREATE INDEX reuse_entries_by_slot ON reuse_entries (repositoryId, slot, endedAt);
CREATE INDEX reuse_entries_by_age ON reuse_entries (createdAt);

-- What the job asked the server for while it ran, with a digest of the answer, and the metadata that it set.
CREATE TABLE reuse_traces (
  jobId INTEGER NOT NULL REFERENCES reuse_entries ON DELETE CASCADE,
  kind TEXT NOT NULL,
  name TEXT NOT NULL,
  value TEXT NOT NULL,
  PRIMARY KEY (jobId, kind, name)
) STRICT;
