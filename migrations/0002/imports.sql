-- A JSON object: what the source said of each field when the two sides last agreed. Empty for what 0.1.0 brought.
ALTER TABLE imported ADD COLUMN agreed TEXT NOT NULL DEFAULT '{}';

-- The same, for an organisation's people, teams and variables.
CREATE TABLE imported_by_owners (
  ownerId INTEGER NOT NULL REFERENCES accounts ON DELETE CASCADE,
  kind TEXT NOT NULL,
  key TEXT NOT NULL,
  localId INTEGER NOT NULL,
  agreed TEXT NOT NULL,
  PRIMARY KEY (ownerId, kind, key)
) STRICT, WITHOUT ROWID;

-- Refs that git is being asked to move without a push. A crash meanwhile must not turn them into one.
CREATE TABLE quiet_moves (
  repositoryId INTEGER NOT NULL REFERENCES repositories ON DELETE CASCADE,
  ref TEXT NOT NULL,
  after TEXT NOT NULL,
  PRIMARY KEY (repositoryId, ref)
) STRICT, WITHOUT ROWID;

-- Numbers up to this one are left for the issues and pull requests of an import's source.
ALTER TABLE repositories ADD COLUMN reservedNumbers INTEGER NOT NULL DEFAULT 0;

-- Imported authors who have no account share one id, and differ by name.
DROP INDEX reactions_by_issue;
CREATE UNIQUE INDEX reactions_by_issue
  ON reactions (issueId, coalesce(commentId, 0), content, authorId, iif(authorId < 0, author, ''));

CREATE INDEX imported_topics ON imported (repositoryId, localId) WHERE kind IN ('issue', 'pull request');
