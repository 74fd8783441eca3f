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

CREATE TABLE pool_maintainers (
  userId INTEGER NOT NULL REFERENCES accounts ON DELETE CASCADE,
  poolId INTEGER NOT NULL REFERENCES pools ON DELETE CASCADE,
  PRIMARY KEY (userId, poolId)
) STRICT, WITHOUT ROWID;

-- A revoked token is kept, so that it can still be said which one a machine joined with.
CREATE TABLE registration_tokens (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  poolId INTEGER NOT NULL REFERENCES pools ON DELETE CASCADE,
  name TEXT NOT NULL,
  digest TEXT NOT NULL UNIQUE,
  createdAt INTEGER NOT NULL,
  firstUsedAt INTEGER,
  lastUsedAt INTEGER,
  revokedAt INTEGER
) STRICT;

CREATE TABLE queues (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  poolId INTEGER NOT NULL REFERENCES pools ON DELETE CASCADE,
  name TEXT NOT NULL COLLATE NOCASE,
  pausedReason TEXT,
  -- That of its latest runner or its autoscaler, so that a queue with no runners still knows which jobs are for it.
  profile TEXT,
  scalerSeenAt INTEGER,
  UNIQUE (poolId, name)
) STRICT;

-- Why a queue's autoscaler cannot start a runner for a job.
CREATE TABLE scaler_problems (
  jobId INTEGER NOT NULL REFERENCES jobs ON DELETE CASCADE,
  queueId INTEGER NOT NULL REFERENCES queues ON DELETE CASCADE,
  message TEXT NOT NULL,
  PRIMARY KEY (jobId, queueId)
) STRICT, WITHOUT ROWID;

CREATE TABLE runners (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  name TEXT NOT NULL COLLATE NOCASE,
  -- Null once it is retired. The row stays until its jobs have ended.
  digest TEXT UNIQUE,
  queueId INTEGER REFERENCES queues ON DELETE SET NULL,
  registrationTokenId INTEGER REFERENCES registration_tokens ON DELETE SET NULL,
  -- The one job that it may take, if an autoscaler started it for one.
  reservedJobId INTEGER,
  -- What the runner last said about itself: labels, tags, capacity and isolation.
  profile TEXT,
  createdAt INTEGER NOT NULL,
  connectedAt INTEGER,
  lastSeenAt INTEGER,
  disabledAt INTEGER,
  stopRequestedAt INTEGER,
  -- When it said that it would take no more jobs, and that it was exiting.
  drainingAt INTEGER,
  leftAt INTEGER
) STRICT;
CREATE UNIQUE INDEX runners_by_name ON runners (name) WHERE digest IS NOT NULL;
