CREATE TABLE repositories (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  ownerId INTEGER NOT NULL REFERENCES accounts,
  name TEXT NOT NULL COLLATE NOCASE,
  description TEXT NOT NULL DEFAULT '',
  isPrivate INTEGER NOT NULL,
  defaultBranch TEXT NOT NULL DEFAULT 'main',
  forkOfId INTEGER REFERENCES repositories ON DELETE SET NULL,
  isArchived INTEGER NOT NULL DEFAULT 0,
  createdAt INTEGER NOT NULL,
  pushedAt INTEGER,
  UNIQUE (ownerId, name)
) STRICT;

-- Branches and tags as last announced. Where git differs from this, an event is still owed.
CREATE TABLE refs (
  repositoryId INTEGER NOT NULL REFERENCES repositories ON DELETE CASCADE,
  name TEXT NOT NULL,
  sha TEXT NOT NULL,
  PRIMARY KEY (repositoryId, name)
) STRICT, WITHOUT ROWID;

-- A renamed repository still answers to its old name, until another takes it.
CREATE TABLE former_names (
  ownerId INTEGER NOT NULL REFERENCES accounts ON DELETE CASCADE,
  name TEXT NOT NULL COLLATE NOCASE,
  repositoryId INTEGER NOT NULL REFERENCES repositories ON DELETE CASCADE,
  PRIMARY KEY (ownerId, name)
) STRICT;

-- Blobs are shared, so it is this row that lets a repository's readers have one.
CREATE TABLE lfs_objects (
  repositoryId INTEGER NOT NULL REFERENCES repositories ON DELETE CASCADE,
  sha256 TEXT NOT NULL REFERENCES blobs,
  size INTEGER NOT NULL,
  PRIMARY KEY (repositoryId, sha256)
) STRICT, WITHOUT ROWID;
CREATE INDEX lfs_objects_by_blob ON lfs_objects (sha256);

CREATE TABLE mirrors (
  repositoryId INTEGER PRIMARY KEY REFERENCES repositories ON DELETE CASCADE,
  url TEXT NOT NULL,
  sealedCredential TEXT,
  minutes INTEGER NOT NULL,
  dueAt INTEGER NOT NULL,
  syncedAt INTEGER,
  failure TEXT
) STRICT;

CREATE TABLE branch_rules (
  repositoryId INTEGER NOT NULL REFERENCES repositories ON DELETE CASCADE,
  pattern TEXT NOT NULL,
  rule TEXT NOT NULL,
  PRIMARY KEY (repositoryId, pattern)
) STRICT, WITHOUT ROWID;

-- What an import has brought, by its name or id at the source. A row outlives what it is about, so that importing again
-- neither doubles a comment nor brings back one that was deleted.
CREATE TABLE imported (
  repositoryId INTEGER NOT NULL REFERENCES repositories ON DELETE CASCADE,
  kind TEXT NOT NULL,
  key TEXT NOT NULL,
  localId INTEGER NOT NULL,
  PRIMARY KEY (repositoryId, kind, key)
) STRICT, WITHOUT ROWID;
