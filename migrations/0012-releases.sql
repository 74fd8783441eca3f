CREATE TABLE releases (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  repositoryId INTEGER NOT NULL REFERENCES repositories ON DELETE CASCADE,
  tag TEXT NOT NULL,
  -- The branch or commit at which publishing creates the tag, if there is none by then.
  target TEXT NOT NULL,
  name TEXT NOT NULL,
  body TEXT NOT NULL,
  isPrerelease INTEGER NOT NULL,
  authorId INTEGER NOT NULL,
  author TEXT NOT NULL,
  createdAt INTEGER NOT NULL,
  -- Null for a draft.
  publishedAt INTEGER,
  -- The highest among the full releases is the latest. Null for one that was asked not to be.
  precedence INTEGER
) STRICT;
CREATE INDEX releases_by_repository ON releases (repositoryId, id);
CREATE UNIQUE INDEX releases_by_tag ON releases (repositoryId, tag) WHERE publishedAt IS NOT NULL;

CREATE TABLE release_assets (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  releaseId INTEGER NOT NULL REFERENCES releases ON DELETE CASCADE,
  name TEXT NOT NULL,
  label TEXT NOT NULL,
  mediaType TEXT NOT NULL,
  sha256 TEXT NOT NULL REFERENCES blobs,
  size INTEGER NOT NULL,
  authorId INTEGER NOT NULL,
  author TEXT NOT NULL,
  createdAt INTEGER NOT NULL,
  UNIQUE (releaseId, name)
) STRICT;
CREATE INDEX release_assets_by_blob ON release_assets (sha256);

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
