-- A pull request that merges once nothing stands in its way. Without a user, a job's token asked for it.
CREATE TABLE auto_merges (
  issueId INTEGER PRIMARY KEY REFERENCES issues ON DELETE CASCADE,
  repositoryId INTEGER NOT NULL REFERENCES repositories ON DELETE CASCADE,
  userId INTEGER REFERENCES accounts ON DELETE CASCADE,
  method TEXT NOT NULL,
  message TEXT,
  enabledAt INTEGER NOT NULL
) STRICT;
CREATE INDEX auto_merges_by_repository ON auto_merges (repositoryId);
CREATE INDEX auto_merges_by_user ON auto_merges (userId);
