-- The latest verdict under each name on a commit. The origin keeps apart jobs of the same name in two workflows.
CREATE TABLE checks (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  repositoryId INTEGER NOT NULL REFERENCES repositories ON DELETE CASCADE,
  sha TEXT NOT NULL,
  origin TEXT NOT NULL,
  name TEXT NOT NULL,
  state TEXT NOT NULL,
  description TEXT,
  url TEXT,
  jobId INTEGER REFERENCES jobs ON DELETE SET NULL,
  updatedAt INTEGER NOT NULL,
  UNIQUE (repositoryId, sha, origin, name)
) STRICT;
CREATE INDEX checks_by_job ON checks (jobId);

CREATE TABLE job_annotations (
  jobId INTEGER NOT NULL REFERENCES jobs ON DELETE CASCADE,
  number INTEGER NOT NULL,
  annotation TEXT NOT NULL,
  PRIMARY KEY (jobId, number)
) STRICT;
