CREATE TABLE steps (
  jobId INTEGER NOT NULL REFERENCES jobs ON DELETE CASCADE,
  number INTEGER NOT NULL,
  name TEXT NOT NULL,
  state TEXT NOT NULL,
  reason TEXT,
  summary TEXT,
  startedAt INTEGER,
  finishedAt INTEGER,
  PRIMARY KEY (jobId, number)
) STRICT;

CREATE TABLE job_annotations (
  jobId INTEGER NOT NULL REFERENCES jobs ON DELETE CASCADE,
  number INTEGER NOT NULL,
  annotation TEXT NOT NULL,
  PRIMARY KEY (jobId, number)
) STRICT;

CREATE TABLE run_metadata (
  runId INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
  key TEXT NOT NULL,
  value TEXT NOT NULL,
  PRIMARY KEY (runId, key)
) STRICT;

-- A finished job's log, once it has been copied to the blob store.
CREATE TABLE archived_logs (
  jobId INTEGER PRIMARY KEY REFERENCES jobs ON DELETE CASCADE,
  blob TEXT NOT NULL REFERENCES blobs,
  archivedAt INTEGER NOT NULL
) STRICT;
CREATE INDEX archived_logs_by_blob ON archived_logs (blob);

-- The logs of every run that had finished by this time are gone.
CREATE TABLE log_expiry (
  id INTEGER PRIMARY KEY CHECK (id = 1),
  finishedAt INTEGER NOT NULL
) STRICT;

-- Bytes that a running job is sending in parts. They are dropped when it ends.
CREATE TABLE uploads (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  jobId INTEGER NOT NULL REFERENCES jobs ON DELETE CASCADE,
  kind TEXT NOT NULL CHECK (kind IN ('artifact', 'loose file', 'cache')),
  name TEXT NOT NULL,
  -- What the client said at the start and does not repeat at the end.
  details TEXT NOT NULL,
  -- The whole, once the parts have been joined.
  sha256 TEXT REFERENCES blobs,
  size INTEGER,
  UNIQUE (jobId, kind, name)
) STRICT;
CREATE INDEX uploads_by_blob ON uploads (sha256);

CREATE TABLE upload_parts (
  uploadId INTEGER NOT NULL REFERENCES uploads ON DELETE CASCADE,
  label TEXT NOT NULL,
  sha256 TEXT NOT NULL REFERENCES blobs,
  size INTEGER NOT NULL,
  PRIMARY KEY (uploadId, label)
) STRICT, WITHOUT ROWID;
CREATE INDEX upload_parts_by_blob ON upload_parts (sha256);

CREATE TABLE artifacts (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  repositoryId INTEGER NOT NULL,
  runId INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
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
  UNIQUE (runId, name)
) STRICT;
CREATE INDEX artifacts_by_repository ON artifacts (repositoryId, id);
CREATE INDEX artifacts_by_blob ON artifacts (blob);
CREATE INDEX artifacts_by_expiry ON artifacts (expiresAt) WHERE blob IS NOT NULL;

-- Versions 1 to 3 of the artifact actions send and fetch an artifact one file at a time.
CREATE TABLE loose_files (
  runId INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
  artifact TEXT NOT NULL,
  path TEXT NOT NULL,
  sha256 TEXT NOT NULL REFERENCES blobs,
  size INTEGER NOT NULL,
  PRIMARY KEY (runId, artifact, path)
) STRICT, WITHOUT ROWID;
CREATE INDEX loose_files_by_blob ON loose_files (sha256);

CREATE TABLE caches (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  repositoryId INTEGER NOT NULL REFERENCES repositories ON DELETE CASCADE,
  ref TEXT NOT NULL,
  isTrusted INTEGER NOT NULL,
  version TEXT NOT NULL,
  key TEXT NOT NULL,
  sha256 TEXT NOT NULL REFERENCES blobs,
  size INTEGER NOT NULL,
  createdAt INTEGER NOT NULL,
  usedAt INTEGER NOT NULL,
  UNIQUE (repositoryId, ref, isTrusted, version, key)
) STRICT;
CREATE INDEX caches_by_blob ON caches (sha256);
