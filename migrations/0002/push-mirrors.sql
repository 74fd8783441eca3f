CREATE TABLE push_mirrors (
  repositoryId INTEGER PRIMARY KEY REFERENCES repositories ON DELETE CASCADE,
  url TEXT NOT NULL,
  sealedCredential TEXT,
  dueAt INTEGER NOT NULL,
  syncedAt INTEGER,
  failure TEXT,
  -- In a row. Each makes the next try later.
  failures INTEGER NOT NULL DEFAULT 0
) STRICT;

-- Where each ref was when both sides last agreed on it. One that has moved on the other side since is not overwritten.
CREATE TABLE push_mirror_refs (
  repositoryId INTEGER NOT NULL REFERENCES push_mirrors ON DELETE CASCADE,
  ref TEXT NOT NULL,
  sha TEXT NOT NULL,
  PRIMARY KEY (repositoryId, ref)
) STRICT, WITHOUT ROWID;
