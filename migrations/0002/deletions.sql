-- An environment that was deleted. The runs up to this id began under its rules, and do not deploy without them.
CREATE TABLE deleted_environments (
  repositoryId INTEGER NOT NULL REFERENCES repositories ON DELETE CASCADE,
  name TEXT NOT NULL COLLATE NOCASE,
  lastRunId INTEGER NOT NULL,
  PRIMARY KEY (repositoryId, name)
) STRICT, WITHOUT ROWID;

-- Set on a fork of a private repository that has been deleted: who owned that. Only the readers below can open the fork.
ALTER TABLE repositories ADD COLUMN deletedParentOwnerId INTEGER;
CREATE TABLE deleted_parent_readers (
  repositoryId INTEGER NOT NULL REFERENCES repositories ON DELETE CASCADE,
  userId INTEGER NOT NULL REFERENCES accounts ON DELETE CASCADE,
  PRIMARY KEY (repositoryId, userId)
) STRICT, WITHOUT ROWID;

-- A fork that was detached, when its parent became private, no longer feeds the pull requests that it had opened.
UPDATE pulls SET headRepositoryId = NULL
WHERE EXISTS (
  SELECT 1 FROM issues JOIN repositories AS head ON head.id = pulls.headRepositoryId
  WHERE issues.id = pulls.issueId AND head.id <> issues.repositoryId AND head.forkOfId IS NOT issues.repositoryId
);
