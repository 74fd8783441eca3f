-- A name stays its account's for good, so that nobody else inherits what trusts or points at it.
CREATE TABLE former_account_names (
  name TEXT NOT NULL COLLATE NOCASE PRIMARY KEY,
  accountId INTEGER NOT NULL REFERENCES accounts ON DELETE CASCADE
) STRICT, WITHOUT ROWID;
CREATE INDEX former_account_names_by_account ON former_account_names (accountId);

-- Unlike a row of former_names, this stays when another repository takes the old address.
CREATE TABLE former_owners (
  repositoryId INTEGER NOT NULL REFERENCES repositories ON DELETE CASCADE,
  ownerId INTEGER NOT NULL REFERENCES accounts ON DELETE CASCADE,
  PRIMARY KEY (repositoryId, ownerId)
) STRICT, WITHOUT ROWID;
CREATE INDEX former_owners_by_owner ON former_owners (ownerId);
