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

-- Protection for the jobs that name it. The lists are JSON.
CREATE TABLE environments (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  repositoryId INTEGER NOT NULL REFERENCES repositories ON DELETE CASCADE,
  name TEXT NOT NULL COLLATE NOCASE,
  reviewers TEXT NOT NULL,
  waitMinutes INTEGER NOT NULL,
  branches TEXT NOT NULL,
  UNIQUE (repositoryId, name)
) STRICT;

CREATE TABLE deployments (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  repositoryId INTEGER NOT NULL REFERENCES repositories ON DELETE CASCADE,
  environment TEXT NOT NULL COLLATE NOCASE,
  sha TEXT NOT NULL,
  ref TEXT NOT NULL,
  url TEXT,
  state TEXT NOT NULL CHECK (state IN ('active', 'failed', 'replaced', 'merged', 'closed')),
  -- Set on a preview.
  pullNumber INTEGER,
  runNumber INTEGER,
  actor TEXT NOT NULL,
  createdAt INTEGER NOT NULL,
  endedAt INTEGER
) STRICT;
CREATE INDEX deployments_by_repository ON deployments (repositoryId, id);
CREATE INDEX deployments_active ON deployments (repositoryId, pullNumber) WHERE state = 'active';
