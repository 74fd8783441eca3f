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
UPDATE branch_rules SET rule = json_set(rule, '$.requiresCodeOwners', json('false'));
UPDATE outbox SET payload = json_set(payload, '$.issue.requestedReviewers', json('[]'))
WHERE type = 'issue.activity' AND payload ->> '$.issue.kind' = 'pull';

-- Each head that a pull request has had, with where it left the base. That was not kept for those that are filled in here.
CREATE TABLE pull_versions (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  issueId INTEGER NOT NULL REFERENCES issues ON DELETE CASCADE,
  headSha TEXT NOT NULL,
  forkPoint TEXT,
  createdAt INTEGER NOT NULL
) STRICT;
CREATE INDEX pull_versions_by_issue ON pull_versions (issueId);
INSERT INTO pull_versions (issueId, headSha, createdAt)
SELECT issueId, sha, min(reviews.createdAt) FROM reviews JOIN pulls USING (issueId)
WHERE sha <> headSha GROUP BY issueId, sha ORDER BY min(reviews.id);
INSERT INTO pull_versions (issueId, headSha, forkPoint, createdAt)
SELECT issueId, headSha, forkPoint, updatedAt FROM pulls JOIN issues ON issues.id = issueId;

-- Only a choice is stored. Without one, it depends on whether the user can write.
CREATE TABLE watchers (
  repositoryId INTEGER NOT NULL REFERENCES repositories ON DELETE CASCADE,
  userId INTEGER NOT NULL REFERENCES accounts ON DELETE CASCADE,
  level TEXT NOT NULL CHECK (level IN ('all', 'new', 'participating', 'ignore')),
  PRIMARY KEY (repositoryId, userId)
) STRICT, WITHOUT ROWID;
CREATE INDEX watchers_by_user ON watchers (userId);
CREATE INDEX runs_awaiting_approval ON runs (repositoryId, pullNumber) WHERE awaitsApproval AND state = 'waiting';
