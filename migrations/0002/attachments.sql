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
