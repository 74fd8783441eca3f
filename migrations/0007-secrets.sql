-- Protection for the jobs that name it. The lists are JSON.
CREATE TABLE environments (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  repositoryId INTEGER NOT NULL REFERENCES repositories ON DELETE CASCADE,
  name TEXT NOT NULL COLLATE NOCASE,
  reviewers TEXT NOT NULL,
  waitMinutes INTEGER NOT NULL,
  branches TEXT NOT NULL,
  UNIQUE (repositoryId, name)
) STRICT;

-- In this table and the next, the computed columns are there so that a row goes when its holder does.
CREATE TABLE secrets (
  level TEXT NOT NULL,
  holderId INTEGER NOT NULL,
  name TEXT NOT NULL,
  sealed TEXT NOT NULL,
  updatedAt INTEGER NOT NULL,
  poolId INTEGER AS (iif(level = 'pool', holderId, NULL)) REFERENCES pools ON DELETE CASCADE,
  ownerId INTEGER AS (iif(level = 'owner', holderId, NULL)) REFERENCES accounts ON DELETE CASCADE,
  repositoryId INTEGER AS (iif(level = 'repository', holderId, NULL)) REFERENCES repositories ON DELETE CASCADE,
  environmentId INTEGER AS (iif(level = 'environment', holderId, NULL)) REFERENCES environments ON DELETE CASCADE,
  PRIMARY KEY (level, holderId, name)
) STRICT;

CREATE TABLE variables (
  level TEXT NOT NULL,
  holderId INTEGER NOT NULL,
  name TEXT NOT NULL,
  value TEXT NOT NULL,
  updatedAt INTEGER NOT NULL,
  ownerId INTEGER AS (iif(level = 'owner', holderId, NULL)) REFERENCES accounts ON DELETE CASCADE,
  repositoryId INTEGER AS (iif(level = 'repository', holderId, NULL)) REFERENCES repositories ON DELETE CASCADE,
  environmentId INTEGER AS (iif(level = 'environment', holderId, NULL)) REFERENCES environments ON DELETE CASCADE,
  PRIMARY KEY (level, holderId, name)
) STRICT;

-- Only the private half is kept, encrypted, so a row that was not written under the application key is no key at all.
CREATE TABLE signing_keys (
  id TEXT PRIMARY KEY,
  purpose TEXT NOT NULL,
  sealed TEXT NOT NULL,
  retiredAt INTEGER
) STRICT;

CREATE TABLE deployments (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  repositoryId INTEGER NOT NULL REFERENCES repositories ON DELETE CASCADE,
  environment TEXT NOT NULL COLLATE NOCASE,
  sha TEXT NOT NULL,
  ref TEXT NOT NULL,
  url TEXT,
  state TEXT NOT NULL CHECK (state IN ('active', 'failed', 'replaced', 'merged', 'closed')),
  -- Set on a preview.
  pullNumber INTEGER,
  runNumber INTEGER,
  actor TEXT NOT NULL,
  createdAt INTEGER NOT NULL,
  endedAt INTEGER
) STRICT;
CREATE INDEX deployments_by_repository ON deployments (repositoryId, id);
CREATE INDEX deployments_active ON deployments (repositoryId, pullNumber) WHERE state = 'active';
