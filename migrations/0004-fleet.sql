CREATE TABLE pools (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  name TEXT NOT NULL COLLATE NOCASE UNIQUE,
  requiresSignatures INTEGER NOT NULL DEFAULT 0,
  createdAt INTEGER NOT NULL
) STRICT;

-- A pool with no row here serves every repository. There is no foreign key on the repository,
-- because deleting a pool's last repository must not open the pool to all the others.
CREATE TABLE pool_repositories (
  poolId INTEGER NOT NULL REFERENCES pools ON DELETE CASCADE,
  repositoryId INTEGER NOT NULL,
  PRIMARY KEY (poolId, repositoryId)
) STRICT, WITHOUT ROWID;

CREATE TABLE queues (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  poolId INTEGER NOT NULL REFERENCES pools ON DELETE CASCADE,
  name TEXT NOT NULL COLLATE NOCASE,
  pausedReason TEXT,
  UNIQUE (poolId, name)
) STRICT;

CREATE TABLE runners (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  name TEXT NOT NULL COLLATE NOCASE UNIQUE,
  digest TEXT NOT NULL UNIQUE,
  queueId INTEGER REFERENCES queues,
  -- What the runner last said about itself: labels, tags, capacity and isolation.
  profile TEXT,
  isDisabled INTEGER NOT NULL DEFAULT 0,
  createdAt INTEGER NOT NULL,
  lastSeenAt INTEGER
) STRICT;
