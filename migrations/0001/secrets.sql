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
