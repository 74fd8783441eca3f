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
