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

CREATE TABLE merge_queue_entries (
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
CREATE INDEX merge_queue_entries_by_repository ON merge_queue_entries (repositoryId, state, id);
CREATE INDEX merge_queue_entries_by_issue ON merge_queue_entries (issueId);
CREATE INDEX merge_queue_entries_by_deadline ON merge_queue_entries (deadline) WHERE deadline IS NOT NULL;

-- The latest verdicts on a commit. The origin and the slot keep apart jobs that have the same name.
CREATE TABLE checks (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  repositoryId INTEGER NOT NULL REFERENCES repositories ON DELETE CASCADE,
  sha TEXT NOT NULL,
  origin TEXT NOT NULL,
  slot TEXT NOT NULL,
  name TEXT NOT NULL,
  state TEXT NOT NULL,
  caveat TEXT CHECK (caveat IN ('tolerated', 'prevented')),
  description TEXT,
  summary TEXT,
  url TEXT,
  jobId INTEGER REFERENCES jobs ON DELETE SET NULL,
  updatedAt INTEGER NOT NULL,
  UNIQUE (repositoryId, sha, origin, slot)
) STRICT;
CREATE INDEX checks_by_job ON checks (jobId);

-- Findings that were posted through the API, in groups named by a context key.
CREATE TABLE posted_annotations (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  repositoryId INTEGER NOT NULL REFERENCES repositories ON DELETE CASCADE,
  sha TEXT NOT NULL,
  context TEXT NOT NULL,
  annotation TEXT NOT NULL
) STRICT;
CREATE INDEX posted_annotations_by_commit ON posted_annotations (repositoryId, sha, context);
