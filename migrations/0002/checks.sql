ALTER TABLE checks RENAME TO former_checks;
DROP INDEX checks_by_job;

-- The latest verdicts on a commit. The origin and the slot keep apart jobs that have the same name.
CREATE TABLE checks (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  repositoryId INTEGER NOT NULL REFERENCES repositories ON DELETE CASCADE,
  sha TEXT NOT NULL,
  -- What the commit was judged as: a pull request with its base, a ref with 0, or just itself with 0 and no ref.
  pullNumber INTEGER NOT NULL,
  ref TEXT NOT NULL,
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
  -- What an outside system says of a check that our own states and summary do not hold, as JSON.
  reported TEXT,
  UNIQUE (repositoryId, sha, origin, slot, pullNumber, ref)
) STRICT;
CREATE INDEX checks_by_job ON checks (jobId);
CREATE INDEX checks_by_name ON checks (repositoryId, name);
INSERT INTO sqlite_sequence (name, seq) SELECT 'checks', seq FROM sqlite_sequence WHERE name = 'former_checks';

INSERT INTO checks
SELECT old.id, old.repositoryId, old.sha, coalesce(runs.pullNumber, 0),
       CASE
         WHEN runs.pullNumber IS NULL THEN coalesce(runs.ref, '')
         ELSE 'refs/heads/' || coalesce((SELECT input ->> '$.baseRef' FROM run_inputs WHERE runId = runs.id), '')
       END,
       origin, slot, old.name, old.state, caveat, description, summary, url, jobId, updatedAt, NULL
FROM former_checks AS old
LEFT JOIN jobs ON jobs.id = old.jobId
LEFT JOIN runs ON runs.id = jobs.runId
WHERE NOT coalesce(runs.awaitsApproval, 0);
DROP TABLE former_checks;

-- A workflow's check that has no job does not say whose it is. It is taken to be the first pull request's at its commit.
UPDATE checks SET pullNumber = first.number, ref = 'refs/heads/' || first.baseBranch
FROM (
  SELECT repositoryId, headSha, baseBranch, min(number) AS number FROM issues JOIN pulls ON issueId = id
  GROUP BY repositoryId, headSha
) AS first
WHERE checks.repositoryId = first.repositoryId AND sha = headSha
  AND jobId IS NULL AND origin NOT IN ('check run', 'status');
