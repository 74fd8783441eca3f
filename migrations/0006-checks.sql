-- The latest verdicts on a commit. The origin and the slot keep apart jobs that have the same name.
CREATE TABLE checks (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  repositoryId INTEGER NOT NULL REFERENCES repositories ON DELETE CASCADE,
  sha TEXT NOT NULL,
  origin TEXT NOT NULL,
  slot TEXT NOT NULL,
  name TEXT NOT NULL,
  state TEXT NOT NULL,
  caveat TEXT CHECK (caveat IN ('tolerated', 'prevented')),
  description TEXT,
  summary TEXT,
  url TEXT,
  jobId INTEGER REFERENCES jobs ON DELETE SET NULL,
  updatedAt INTEGER NOT NULL,
  UNIQUE (repositoryId, sha, origin, slot)
) STRICT;
CREATE INDEX checks_by_job ON checks (jobId);

CREATE TABLE job_annotations (
  jobId INTEGER NOT NULL REFERENCES jobs ON DELETE CASCADE,
  number INTEGER NOT NULL,
  annotation TEXT NOT NULL,
  PRIMARY KEY (jobId, number)
) STRICT;

-- Findings that were posted through the API, in groups named by a context key.
CREATE TABLE posted_annotations (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  repositoryId INTEGER NOT NULL REFERENCES repositories ON DELETE CASCADE,
  sha TEXT NOT NULL,
  context TEXT NOT NULL,
  annotation TEXT NOT NULL
) STRICT;
CREATE INDEX posted_annotations_by_commit ON posted_annotations (repositoryId, sha, context);
