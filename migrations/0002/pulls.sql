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

-- A fork that was detached, when its parent became private, no longer feeds the pull requests that it had opened.
UPDATE pulls SET headRepositoryId = NULL
WHERE EXISTS (
  SELECT 1 FROM issues JOIN repositories AS head ON head.id = pulls.headRepositoryId
  WHERE issues.id = pulls.issueId AND head.id <> issues.repositoryId AND head.forkOfId IS NOT issues.repositoryId
);
