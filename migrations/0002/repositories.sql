-- A deleted repository keeps its row, under a name that nobody can use, until all that hangs from it has been removed.
ALTER TABLE repositories ADD COLUMN deletedAt INTEGER;
CREATE INDEX repositories_deleted ON repositories (deletedAt) WHERE deletedAt IS NOT NULL;

-- Set on a fork of a private repository that has been deleted: who owned that. Only the readers below can open the fork.
ALTER TABLE repositories ADD COLUMN deletedParentOwnerId INTEGER;
CREATE TABLE deleted_parent_readers (
  repositoryId INTEGER NOT NULL REFERENCES repositories ON DELETE CASCADE,
  userId INTEGER NOT NULL REFERENCES accounts ON DELETE CASCADE,
  PRIMARY KEY (repositoryId, userId)
) STRICT, WITHOUT ROWID;

-- Unlike a row of former_names, this stays when another repository takes the old address.
CREATE TABLE former_owners (
  repositoryId INTEGER NOT NULL REFERENCES repositories ON DELETE CASCADE,
  ownerId INTEGER NOT NULL REFERENCES accounts ON DELETE CASCADE,
  PRIMARY KEY (repositoryId, ownerId)
) STRICT, WITHOUT ROWID;
CREATE INDEX former_owners_by_owner ON former_owners (ownerId);

-- GitHub's shape of a repository is in every payload, so what it counts is kept and not counted each time.
ALTER TABLE repositories ADD COLUMN openIssues INTEGER NOT NULL DEFAULT 0;
UPDATE repositories SET openIssues = (SELECT count(*) FROM issues WHERE repositoryId = repositories.id AND state = 'open');

CREATE TRIGGER count_opened_issue AFTER INSERT ON issues WHEN new.state = 'open' BEGIN
  UPDATE repositories SET openIssues = openIssues + 1 WHERE id = new.repositoryId;
END;
CREATE TRIGGER count_changed_issue AFTER UPDATE OF state ON issues WHEN new.state <> old.state BEGIN
  UPDATE repositories SET openIssues = openIssues + iif(new.state = 'open', 1, -1) WHERE id = new.repositoryId;
END;

CREATE INDEX repositories_by_parent ON repositories (forkOfId) WHERE forkOfId IS NOT NULL;

-- For a repository whose quota is not the server's usual one. Zero is no limit.
CREATE TABLE repository_quotas (
  repositoryId INTEGER PRIMARY KEY REFERENCES repositories ON DELETE CASCADE,
  bytes INTEGER NOT NULL
) STRICT;
