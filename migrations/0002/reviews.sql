-- An approval ends when the base changes.
UPDATE reviews SET isDismissed = 1
WHERE verdict = 'approved' AND id IN (
  SELECT reviews.id FROM issue_notes AS notes
  JOIN issues ON issues.id = notes.issueId
  JOIN reviews ON reviews.issueId = notes.issueId
  WHERE state = 'open' AND text LIKE 'changed the base from %' AND notes.createdAt >= reviews.createdAt
);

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

-- A request stays once it has been answered or taken back, so that CODEOWNERS does not ask again with every push.
CREATE TABLE review_requests (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  issueId INTEGER NOT NULL REFERENCES issues ON DELETE CASCADE,
  userId INTEGER REFERENCES accounts ON DELETE CASCADE,
  teamId INTEGER REFERENCES teams ON DELETE CASCADE,
  isPending INTEGER NOT NULL,
  CHECK ((userId IS NULL) <> (teamId IS NULL)),
  UNIQUE (issueId, userId),
  UNIQUE (issueId, teamId)
) STRICT;
CREATE INDEX review_requests_by_user ON review_requests (userId, isPending);
CREATE INDEX review_requests_by_team ON review_requests (teamId, isPending);
CREATE INDEX open_pulls_by_author ON issues (authorId) WHERE kind = 'pull' AND state = 'open';

-- Who CODEOWNERS says owns the changed files, as JSON. It is null until the pull request is next compared with its base.
ALTER TABLE pulls ADD COLUMN ownedFiles TEXT;
