-- A plugin's files as JSON, by the hash of that text. A run keeps them even if the plugin's repository goes.
CREATE TABLE plugin_files (
  digest TEXT PRIMARY KEY,
  files TEXT NOT NULL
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
