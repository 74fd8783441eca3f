-- The latest attempt that ran every job afresh. What earlier attempts left behind is not there for this one.
ALTER TABLE runs ADD COLUMN firstAttempt INTEGER NOT NULL DEFAULT 1;
ALTER TABLE past_attempts ADD COLUMN firstAttempt INTEGER NOT NULL DEFAULT 1;
UPDATE runs SET firstAttempt = coalesce((SELECT min(runAttempt) FROM jobs WHERE runId = runs.id AND replacedIn IS NULL), 1)
WHERE attempt > 1;
UPDATE past_attempts SET firstAttempt = coalesce((
  SELECT min(runAttempt) FROM jobs
  WHERE runId = past_attempts.runId AND runAttempt <= past_attempts.attempt
    AND (replacedIn IS NULL OR replacedIn > past_attempts.attempt)
), 1);

ALTER TABLE artifacts RENAME TO former_artifacts;
CREATE TABLE artifacts (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  repositoryId INTEGER NOT NULL,
  runId INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
  -- The attempt of the run that uploaded it, and a later one whose job deleted it. Earlier attempts still have it.
  attempt INTEGER NOT NULL,
  withdrawnIn INTEGER,
  jobId INTEGER NOT NULL,
  name TEXT NOT NULL,
  mediaType TEXT NOT NULL,
  -- A zip that only carries the job's files, rather than a file that the job chose to keep.
  isPacked INTEGER NOT NULL,
  sha256 TEXT NOT NULL,
  size INTEGER NOT NULL,
  -- Null once it has expired. The row stays, to say what there was.
  blob TEXT REFERENCES blobs,
  createdAt INTEGER NOT NULL,
  expiresAt INTEGER NOT NULL,
  UNIQUE (runId, name, attempt)
) STRICT;
INSERT INTO sqlite_sequence (name, seq) SELECT 'artifacts', seq FROM sqlite_sequence WHERE name = 'former_artifacts';
INSERT INTO artifacts
SELECT id, repositoryId, runId, coalesce((SELECT runAttempt FROM jobs WHERE jobs.id = jobId), 1), NULL,
       jobId, name, mediaType, isPacked, sha256, size, blob, createdAt, expiresAt
FROM former_artifacts;
DROP TABLE former_artifacts;
CREATE INDEX artifacts_by_repository ON artifacts (repositoryId, id);
CREATE INDEX artifacts_by_blob ON artifacts (blob);
CREATE INDEX artifacts_by_expiry ON artifacts (expiresAt) WHERE blob IS NOT NULL;

ALTER TABLE loose_files RENAME TO former_loose_files;
-- Versions 1 to 3 of the artifact actions send and fetch an artifact one file at a time.
CREATE TABLE loose_files (
  runId INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
  attempt INTEGER NOT NULL,
  artifact TEXT NOT NULL,
  path TEXT NOT NULL,
  sha256 TEXT NOT NULL REFERENCES blobs,
  size INTEGER NOT NULL,
  PRIMARY KEY (runId, attempt, artifact, path)
) STRICT, WITHOUT ROWID;
INSERT INTO loose_files
SELECT old.runId, coalesce(artifacts.attempt, runs.attempt), artifact, path, old.sha256, old.size
FROM former_loose_files AS old
JOIN runs ON runs.id = old.runId
LEFT JOIN artifacts ON artifacts.runId = old.runId AND artifacts.name = artifact;
DROP TABLE former_loose_files;
CREATE INDEX loose_files_by_blob ON loose_files (sha256);

ALTER TABLE run_metadata RENAME TO former_run_metadata;
CREATE TABLE run_metadata (
  runId INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
  key TEXT NOT NULL,
  -- The attempt that set it, or 0 for what the run was started with, which every attempt has.
  attempt INTEGER NOT NULL,
  value TEXT NOT NULL,
  PRIMARY KEY (runId, key, attempt)
) STRICT;
-- Who set a value was not kept, and a triggered run may not do without what it was given.
INSERT INTO run_metadata SELECT runId, key, 0, value FROM former_run_metadata;
DROP TABLE former_run_metadata;
