-- A name stays its account's for good, so that nobody else inherits what trusts or points at it.
CREATE TABLE former_account_names (
  name TEXT NOT NULL COLLATE NOCASE PRIMARY KEY,
  accountId INTEGER NOT NULL REFERENCES accounts ON DELETE CASCADE
) STRICT, WITHOUT ROWID;
CREATE INDEX former_account_names_by_account ON former_account_names (accountId);

-- When these were made was not kept, so each is given the nearest time that is known.
ALTER TABLE teams ADD COLUMN createdAt INTEGER NOT NULL DEFAULT 0;
UPDATE teams SET createdAt = (SELECT createdAt FROM accounts WHERE id = organisationId);
