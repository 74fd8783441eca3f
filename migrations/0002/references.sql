-- Where an issue or pull request was mentioned: in another, or in a commit. Each reader is shown those that they may read.
CREATE TABLE issue_references (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  issueId INTEGER NOT NULL REFERENCES issues ON DELETE CASCADE,
  sourceRepositoryId INTEGER NOT NULL REFERENCES repositories ON DELETE CASCADE,
  sourceIssueId INTEGER REFERENCES issues ON DELETE CASCADE,
  sha TEXT,
  subject TEXT,
  -- The same for a commit and for what an amend or a rebase makes of it.
  fingerprint TEXT,
  authorId INTEGER NOT NULL,
  author TEXT NOT NULL,
  createdAt INTEGER NOT NULL,
  CHECK ((sourceIssueId IS NULL) <> (sha IS NULL)),
  UNIQUE (sourceIssueId, issueId),
  UNIQUE (issueId, sourceRepositoryId, fingerprint)
) STRICT;
CREATE INDEX issue_references_by_source ON issue_references (sourceRepositoryId);
