-- A bot is an account, so that its id and its name are nobody else's. A CHECK is changed by replacing its column.
ALTER TABLE accounts ADD COLUMN newKind TEXT NOT NULL DEFAULT 'user' CHECK (newKind IN ('user', 'organisation', 'bot'));
UPDATE accounts SET newKind = kind;
ALTER TABLE accounts DROP COLUMN kind;
ALTER TABLE accounts RENAME COLUMN newKind TO kind;

-- Its name is its bot's, less "[bot]". The bot outlives it, as the author of what it wrote.
CREATE TABLE apps (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  botId INTEGER NOT NULL UNIQUE REFERENCES accounts,
  ownerId INTEGER NOT NULL REFERENCES accounts ON DELETE CASCADE,
  clientId TEXT NOT NULL UNIQUE,
  description TEXT NOT NULL,
  isPublic INTEGER NOT NULL,
  permissions TEXT NOT NULL,
  createdAt INTEGER NOT NULL,
  updatedAt INTEGER NOT NULL
) STRICT;
CREATE INDEX apps_by_owner ON apps (ownerId);

CREATE TABLE app_keys (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  appId INTEGER NOT NULL REFERENCES apps ON DELETE CASCADE,
  publicKey TEXT NOT NULL,
  fingerprint TEXT NOT NULL,
  createdAt INTEGER NOT NULL,
  usedAt INTEGER
) STRICT;
CREATE INDEX app_keys_by_app ON app_keys (appId);

-- `permissions` are those that the owner agreed to. The owner and the app can each suspend it, and lift only their own.
CREATE TABLE installations (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  appId INTEGER NOT NULL REFERENCES apps ON DELETE CASCADE,
  ownerId INTEGER NOT NULL REFERENCES accounts ON DELETE CASCADE,
  permissions TEXT NOT NULL,
  coversAll INTEGER NOT NULL,
  suspendedAt INTEGER,
  suspendedById INTEGER REFERENCES accounts,
  suspendedByAppAt INTEGER,
  createdAt INTEGER NOT NULL,
  updatedAt INTEGER NOT NULL,
  UNIQUE (appId, ownerId)
) STRICT;
CREATE INDEX installations_by_owner ON installations (ownerId);

CREATE TABLE installation_repositories (
  installationId INTEGER NOT NULL REFERENCES installations ON DELETE CASCADE,
  repositoryId INTEGER NOT NULL REFERENCES repositories ON DELETE CASCADE,
  PRIMARY KEY (installationId, repositoryId)
) STRICT, WITHOUT ROWID;
CREATE INDEX installation_repositories_by_repository ON installation_repositories (repositoryId);

-- An installation's token has the bot as its user. `ceiling` is the permissions and repositories that it was made with.
ALTER TABLE tokens ADD COLUMN installationId INTEGER REFERENCES installations ON DELETE CASCADE;
ALTER TABLE tokens ADD COLUMN appKeyId INTEGER REFERENCES app_keys ON DELETE CASCADE;
ALTER TABLE tokens ADD COLUMN ceiling TEXT;
CREATE INDEX tokens_by_installation ON tokens (installationId, expiresAt);
CREATE INDEX tokens_by_app_key ON tokens (appKeyId);

CREATE TABLE deploy_keys (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  repositoryId INTEGER NOT NULL REFERENCES repositories ON DELETE CASCADE,
  name TEXT NOT NULL,
  fingerprint TEXT NOT NULL UNIQUE,
  publicKey TEXT NOT NULL,
  canWrite INTEGER NOT NULL,
  addedBy TEXT NOT NULL,
  createdAt INTEGER NOT NULL,
  usedAt INTEGER
) STRICT;
CREATE INDEX deploy_keys_by_repository ON deploy_keys (repositoryId);
