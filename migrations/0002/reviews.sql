-- A range ends on the thread's line. A thread about a whole file has line 1, which means nothing.
ALTER TABLE threads ADD COLUMN earlierLines INTEGER NOT NULL DEFAULT 0;
ALTER TABLE threads ADD COLUMN subject TEXT NOT NULL DEFAULT 'line' CHECK (subject IN ('line', 'file'));

-- The review that a comment was sent with, and the commit that applied its suggestion.
ALTER TABLE comments ADD COLUMN reviewId INTEGER;
ALTER TABLE comments ADD COLUMN appliedSha TEXT;

-- Only their author sees these, so they are kept apart from comments. A reply has a copy of its thread's anchor, and
-- starts a thread of its own if that one is deleted first.
CREATE TABLE pending_comments (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  issueId INTEGER NOT NULL REFERENCES issues ON DELETE CASCADE,
  authorId INTEGER NOT NULL REFERENCES accounts ON DELETE CASCADE,
  threadId INTEGER REFERENCES threads ON DELETE SET NULL,
  anchor TEXT NOT NULL,
  body TEXT NOT NULL,
  createdAt INTEGER NOT NULL
) STRICT;
CREATE INDEX pending_comments_by_issue ON pending_comments (issueId, authorId);
CREATE INDEX pending_comments_by_author ON pending_comments (authorId);
CREATE INDEX pending_comments_by_thread ON pending_comments (threadId);

-- A mark holds for as long as the file is at this version.
CREATE TABLE viewed_files (
  id INTEGER PRIMARY KEY,
  issueId INTEGER NOT NULL REFERENCES issues ON DELETE CASCADE,
  userId INTEGER NOT NULL REFERENCES accounts ON DELETE CASCADE,
  path TEXT NOT NULL,
  version TEXT NOT NULL,
  UNIQUE (issueId, userId, path)
) STRICT;
CREATE INDEX viewed_files_by_user ON viewed_files (userId);

-- Files that were pasted into a comment. Its address has the key, and not the repository's name, which can change.
CREATE TABLE attachments (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  key TEXT NOT NULL UNIQUE,
  repositoryId INTEGER NOT NULL REFERENCES repositories ON DELETE CASCADE,
  name TEXT NOT NULL,
  sha256 TEXT NOT NULL REFERENCES blobs,
  size INTEGER NOT NULL,
  authorId INTEGER NOT NULL,
  author TEXT NOT NULL,
  createdAt INTEGER NOT NULL
) STRICT;
CREATE INDEX attachments_by_repository ON attachments (repositoryId);
CREATE INDEX attachments_by_author ON attachments (authorId, createdAt);
CREATE INDEX attachments_by_blob ON attachments (sha256);
