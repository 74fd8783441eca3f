-- Authors are kept by name as well as id, so that what they wrote outlives them. A job's id is 0.

-- A pull request is an issue with a row in `pulls`, so the two share numbers, labels, assignees and comments.
CREATE TABLE issues (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  repositoryId INTEGER NOT NULL REFERENCES repositories ON DELETE CASCADE,
  number INTEGER NOT NULL,
  kind TEXT NOT NULL CHECK (kind IN ('issue', 'pull')),
  title TEXT NOT NULL,
  body TEXT NOT NULL,
  state TEXT NOT NULL DEFAULT 'open' CHECK (state IN ('open', 'closed')),
  stateReason TEXT,
  authorId INTEGER NOT NULL,
  author TEXT NOT NULL,
  createdAt INTEGER NOT NULL,
  updatedAt INTEGER NOT NULL,
  closedAt INTEGER,
  UNIQUE (repositoryId, number)
) STRICT;
CREATE INDEX issues_by_state ON issues (repositoryId, kind, state, number);

CREATE TABLE labels (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  repositoryId INTEGER NOT NULL REFERENCES repositories ON DELETE CASCADE,
  name TEXT NOT NULL COLLATE NOCASE,
  colour TEXT NOT NULL,
  description TEXT NOT NULL,
  UNIQUE (repositoryId, name)
) STRICT;

CREATE TABLE issue_labels (
  issueId INTEGER NOT NULL REFERENCES issues ON DELETE CASCADE,
  labelId INTEGER NOT NULL REFERENCES labels ON DELETE CASCADE,
  PRIMARY KEY (issueId, labelId)
) STRICT, WITHOUT ROWID;

CREATE TABLE issue_assignees (
  issueId INTEGER NOT NULL REFERENCES issues ON DELETE CASCADE,
  userId INTEGER NOT NULL REFERENCES accounts ON DELETE CASCADE,
  PRIMARY KEY (issueId, userId)
) STRICT, WITHOUT ROWID;

-- The small print of a conversation, such as "closed this".
CREATE TABLE issue_notes (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  issueId INTEGER NOT NULL REFERENCES issues ON DELETE CASCADE,
  author TEXT NOT NULL,
  text TEXT NOT NULL,
  createdAt INTEGER NOT NULL
) STRICT;
CREATE INDEX issue_notes_by_issue ON issue_notes (issueId);

CREATE TABLE comments (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  issueId INTEGER NOT NULL REFERENCES issues ON DELETE CASCADE,
  threadId INTEGER REFERENCES threads ON DELETE CASCADE,
  authorId INTEGER NOT NULL,
  author TEXT NOT NULL,
  body TEXT NOT NULL,
  createdAt INTEGER NOT NULL,
  updatedAt INTEGER NOT NULL
) STRICT;
CREATE INDEX comments_by_issue ON comments (issueId);
CREATE INDEX comments_by_thread ON comments (threadId);

-- On a comment, or with none on the issue or pull request itself.
CREATE TABLE reactions (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  issueId INTEGER NOT NULL REFERENCES issues ON DELETE CASCADE,
  commentId INTEGER REFERENCES comments ON DELETE CASCADE,
  content TEXT NOT NULL,
  authorId INTEGER NOT NULL,
  author TEXT NOT NULL,
  createdAt INTEGER NOT NULL
) STRICT;
CREATE UNIQUE INDEX reactions_by_issue ON reactions (issueId, coalesce(commentId, 0), content, authorId);
CREATE INDEX reactions_by_comment ON reactions (commentId);
