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
