-- One upload. The columns up to isTrusted are a ReportOrigin.
CREATE TABLE coverage_reports (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  repositoryId INTEGER NOT NULL REFERENCES repositories ON DELETE CASCADE,
  sha TEXT NOT NULL,
  testedSha TEXT NOT NULL,
  ref TEXT NOT NULL,
  branch TEXT,
  pullNumber INTEGER,
  jobId INTEGER REFERENCES jobs ON DELETE CASCADE,
  reporter TEXT NOT NULL,
  isTrusted INTEGER NOT NULL,
  -- The commit that its lines were counted in. It differs from testedSha only for a copy, made for a reused job.
  countedSha TEXT NOT NULL,
  -- A later upload from the same origin with the same key replaces it.
  key TEXT NOT NULL,
  createdAt INTEGER NOT NULL,
  -- Last, so that the other columns are read without it. See src/coverage/packing.ts.
  packed BLOB NOT NULL
) STRICT;
CREATE INDEX coverage_reports_by_commit ON coverage_reports (repositoryId, sha, ref, reporter, jobId);
CREATE INDEX coverage_reports_by_repository ON coverage_reports (repositoryId);
CREATE INDEX coverage_reports_by_job ON coverage_reports (jobId);
CREATE INDEX coverage_reports_by_age ON coverage_reports (createdAt);

-- A commit's merged lines on a branch, once its reports are all in. These outlast the reports.
CREATE TABLE coverage_totals (
  id INTEGER PRIMARY KEY,
  repositoryId INTEGER NOT NULL REFERENCES repositories ON DELETE CASCADE,
  branch TEXT NOT NULL,
  sha TEXT NOT NULL,
  covered INTEGER NOT NULL,
  total INTEGER NOT NULL,
  createdAt INTEGER NOT NULL,
  UNIQUE (repositoryId, branch, sha)
) STRICT;
CREATE INDEX coverage_totals_by_branch ON coverage_totals (repositoryId, branch, createdAt);
CREATE INDEX coverage_totals_by_age ON coverage_totals (createdAt);

CREATE TABLE coverage_settings (
  repositoryId INTEGER PRIMARY KEY REFERENCES repositories ON DELETE CASCADE,
  -- Percentages.
  minimumPatch REAL,
  minimumProject REAL,
  codecovStandIn TEXT NOT NULL
) STRICT;
