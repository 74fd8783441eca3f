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

CREATE TABLE pulls (
  issueId INTEGER PRIMARY KEY REFERENCES issues ON DELETE CASCADE,
  headRepositoryId INTEGER REFERENCES repositories ON DELETE SET NULL,
  headOwner TEXT NOT NULL,
  headBranch TEXT NOT NULL,
  headSha TEXT NOT NULL,
  pusherId INTEGER NOT NULL,
  baseBranch TEXT NOT NULL,
  baseSha TEXT NOT NULL,
  forkPoint TEXT NOT NULL,
  mergeSha TEXT,
  conflicts TEXT NOT NULL,
  commits INTEGER NOT NULL,
  changedFiles INTEGER NOT NULL,
  additions INTEGER NOT NULL,
  deletions INTEGER NOT NULL,
  isDraft INTEGER NOT NULL,
  mergedAt INTEGER,
  mergedById INTEGER,
  mergedBy TEXT,
  mergeMethod TEXT
) STRICT;
CREATE INDEX pulls_by_head ON pulls (headRepositoryId, headBranch);

CREATE TABLE reviews (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  issueId INTEGER NOT NULL REFERENCES issues ON DELETE CASCADE,
  authorId INTEGER NOT NULL,
  author TEXT NOT NULL,
  verdict TEXT NOT NULL CHECK (verdict IN ('approved', 'changes_requested', 'commented')),
  body TEXT NOT NULL,
  sha TEXT NOT NULL,
  isDismissed INTEGER NOT NULL DEFAULT 0,
  createdAt INTEGER NOT NULL
) STRICT;
CREATE INDEX reviews_by_issue ON reviews (issueId);

-- A thread remembers the line that it was written on, and where later pushes have moved that line.
CREATE TABLE threads (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  issueId INTEGER NOT NULL REFERENCES issues ON DELETE CASCADE,
  side TEXT NOT NULL CHECK (side IN ('LEFT', 'RIGHT')),
  originalSha TEXT NOT NULL,
  originalPath TEXT NOT NULL,
  originalLine INTEGER NOT NULL,
  excerpt TEXT NOT NULL,
  path TEXT NOT NULL,
  line INTEGER,
  resolvedBy TEXT,
  createdAt INTEGER NOT NULL
) STRICT;
CREATE INDEX threads_by_issue ON threads (issueId);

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

CREATE TABLE branch_rules (
  repositoryId INTEGER NOT NULL REFERENCES repositories ON DELETE CASCADE,
  pattern TEXT NOT NULL,
  rule TEXT NOT NULL,
  PRIMARY KEY (repositoryId, pattern)
) STRICT, WITHOUT ROWID;

CREATE TABLE queue_entries (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  repositoryId INTEGER NOT NULL REFERENCES repositories ON DELETE CASCADE,
  issueId INTEGER NOT NULL REFERENCES issues ON DELETE CASCADE,
  branch TEXT NOT NULL,
  headSha TEXT NOT NULL,
  method TEXT NOT NULL,
  addedById INTEGER NOT NULL,
  addedBy TEXT NOT NULL,
  state TEXT NOT NULL DEFAULT 'testing' CHECK (state IN ('testing', 'landed', 'ejected')),
  reason TEXT,
  parentSha TEXT,
  sha TEXT,
  deadline INTEGER,
  addedAt INTEGER NOT NULL,
  finishedAt INTEGER
) STRICT;
CREATE INDEX queue_entries_by_repository ON queue_entries (repositoryId, state, id);
CREATE INDEX queue_entries_by_issue ON queue_entries (issueId);
CREATE INDEX queue_entries_by_deadline ON queue_entries (deadline) WHERE deadline IS NOT NULL;
