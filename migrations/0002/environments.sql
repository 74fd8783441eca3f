-- When these were made was not kept, so each is given the nearest time that is known.
ALTER TABLE environments ADD COLUMN createdAt INTEGER NOT NULL DEFAULT 0;
ALTER TABLE environments ADD COLUMN updatedAt INTEGER NOT NULL DEFAULT 0;
UPDATE environments SET (createdAt, updatedAt) = (SELECT createdAt, createdAt FROM repositories WHERE id = repositoryId);

-- An environment that was deleted. The runs up to this id began under its rules, and do not deploy without them.
CREATE TABLE deleted_environments (
  repositoryId INTEGER NOT NULL REFERENCES repositories ON DELETE CASCADE,
  name TEXT NOT NULL COLLATE NOCASE,
  lastRunId INTEGER NOT NULL,
  PRIMARY KEY (repositoryId, name)
) STRICT, WITHOUT ROWID;
