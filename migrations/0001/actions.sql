CREATE TABLE action_mirrors (
  host TEXT NOT NULL,
  repository TEXT NOT NULL,
  -- It was imported as what "owner/name" means, which it goes on meaning while the server has no actions host.
  isImportedDefault INTEGER NOT NULL DEFAULT 0,
  usedAt INTEGER NOT NULL,
  refreshedAt INTEGER,
  -- Why the last refresh failed.
  fault TEXT,
  PRIMARY KEY (repository, host)
) STRICT, WITHOUT ROWID;

CREATE TABLE action_policies (
  ownerId INTEGER PRIMARY KEY REFERENCES accounts ON DELETE CASCADE,
  policy TEXT NOT NULL
) STRICT;

-- The commit that each remote action resolved to, which later jobs and attempts of the run reuse.
CREATE TABLE run_actions (
  runId INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
  repository TEXT NOT NULL,
  ref TEXT NOT NULL,
  sha TEXT NOT NULL,
  PRIMARY KEY (runId, repository, ref)
) STRICT, WITHOUT ROWID;

-- Tool-cache entries that runners install from the instance, each a gzipped tar.
CREATE TABLE tools (
  name TEXT NOT NULL,
  version TEXT NOT NULL,
  platform TEXT NOT NULL,
  arch TEXT NOT NULL,
  sha256 TEXT NOT NULL REFERENCES blobs,
  PRIMARY KEY (name, version, platform, arch)
) STRICT, WITHOUT ROWID;
CREATE INDEX tools_by_blob ON tools (sha256);

-- A plugin's files as JSON, by the hash of that text. A run keeps them even if the plugin's repository goes.
CREATE TABLE plugin_files (
  digest TEXT PRIMARY KEY,
  files TEXT NOT NULL,
  storedAt INTEGER NOT NULL
) STRICT;

-- Plugins that run on every job which the pool takes, in the order in which they were attached.
CREATE TABLE pool_plugins (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  poolId INTEGER NOT NULL REFERENCES pools ON DELETE CASCADE,
  -- The reference without its version, so that attaching another version replaces this one.
  source TEXT NOT NULL COLLATE NOCASE,
  attachment TEXT NOT NULL,
  UNIQUE (poolId, source)
) STRICT;

CREATE TABLE owner_plugin_policies (
  ownerId INTEGER PRIMARY KEY REFERENCES accounts ON DELETE CASCADE,
  policy TEXT NOT NULL
) STRICT;

CREATE TABLE pool_plugin_policies (
  poolId INTEGER PRIMARY KEY REFERENCES pools ON DELETE CASCADE,
  policy TEXT NOT NULL
) STRICT;
