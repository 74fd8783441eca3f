-- What one tool found in one commit. The first columns are a report's origin.
CREATE TABLE analyses (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  repositoryId INTEGER NOT NULL REFERENCES repositories ON DELETE CASCADE,
  sha TEXT NOT NULL,
  testedSha TEXT NOT NULL,
  ref TEXT NOT NULL,
  branch TEXT,
  pullNumber INTEGER,
  jobId INTEGER REFERENCES jobs ON DELETE SET NULL,
  reporter TEXT NOT NULL,
  isTrusted INTEGER NOT NULL,
  uploadId TEXT NOT NULL,
  tool TEXT NOT NULL,
  toolVersion TEXT,
  toolGuid TEXT,
  category TEXT NOT NULL,
  results INTEGER NOT NULL,
  rules INTEGER NOT NULL,
  warning TEXT,
  -- Its instances take many transactions to write or delete, and nothing reads it meanwhile.
  isWhole INTEGER NOT NULL DEFAULT 0,
  -- It is the latest of its tool and category on its branch.
  isCurrent INTEGER NOT NULL DEFAULT 0,
  createdAt INTEGER NOT NULL,
  -- Its retention counts from here: when it came, or when it stopped being current.
  agedFrom INTEGER NOT NULL
) STRICT;
CREATE INDEX analyses_by_commit ON analyses (repositoryId, sha);
CREATE INDEX analyses_by_ref ON analyses (repositoryId, ref, isCurrent);
CREATE INDEX analyses_by_upload ON analyses (uploadId);
CREATE INDEX analyses_by_job ON analyses (jobId);
CREATE INDEX analyses_by_age ON analyses (agedFrom);

-- A rule as a report described it. Another description is another row, so no report can reword another's.
CREATE TABLE finding_rules (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  repositoryId INTEGER NOT NULL REFERENCES repositories ON DELETE CASCADE,
  digest INTEGER NOT NULL,
  name TEXT NOT NULL,
  title TEXT,
  help TEXT,
  helpUrl TEXT,
  tags TEXT NOT NULL,
  usedAt INTEGER NOT NULL,
  UNIQUE (repositoryId, digest)
) STRICT;

-- One problem, through all the commits that have it. The path and the message are those that it first had.
CREATE TABLE findings (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  repositoryId INTEGER NOT NULL REFERENCES repositories ON DELETE CASCADE,
  number INTEGER NOT NULL,
  exactKey INTEGER NOT NULL,
  looseKey INTEGER NOT NULL,
  path TEXT NOT NULL,
  message TEXT NOT NULL,
  createdAt INTEGER NOT NULL,
  decidedAt INTEGER,
  dismissedBy TEXT,
  dismissedById INTEGER,
  dismissalReason TEXT,
  dismissalComment TEXT,
  UNIQUE (repositoryId, number)
) STRICT;
CREATE INDEX findings_by_key ON findings (repositoryId, looseKey, path);
CREATE INDEX dismissed_findings ON findings (repositoryId) WHERE dismissalReason NOT NULL;

-- A finding in one analysis, at its lines in the commit that was tested. It is always reached through its analysis: an
-- index by finding would have every report rewrite pages all over the table.
CREATE TABLE finding_instances (
  analysisId INTEGER NOT NULL REFERENCES analyses ON DELETE CASCADE,
  findingId INTEGER NOT NULL,
  exactKey INTEGER NOT NULL,
  looseKey INTEGER NOT NULL,
  ruleId INTEGER NOT NULL,
  level TEXT NOT NULL,
  severity TEXT NOT NULL,
  -- Null where they are the finding's.
  ownPath TEXT,
  ownMessage TEXT,
  isInTree INTEGER NOT NULL,
  line INTEGER,
  endLine INTEGER,
  startColumn INTEGER,
  endColumn INTEGER,
  flows TEXT,
  -- Set on the last instance that a branch had.
  fixedAt INTEGER,
  PRIMARY KEY (analysisId, findingId)
) STRICT, WITHOUT ROWID;
CREATE INDEX fixed_instances ON finding_instances (analysisId, findingId) WHERE fixedAt NOT NULL;

-- What has happened to a finding on the default branch, and what people have decided about it.
CREATE TABLE finding_events (
  id INTEGER PRIMARY KEY,
  findingId INTEGER NOT NULL REFERENCES findings ON DELETE CASCADE,
  kind TEXT NOT NULL,
  sha TEXT,
  actor TEXT,
  reason TEXT,
  comment TEXT,
  createdAt INTEGER NOT NULL
) STRICT;
CREATE INDEX finding_events_by_finding ON finding_events (findingId);

CREATE TABLE finding_settings (
  repositoryId INTEGER PRIMARY KEY REFERENCES repositories ON DELETE CASCADE,
  failOn TEXT NOT NULL
) STRICT;

-- The changes that `reviewos suggest` or an analysis proposes. The first columns are a report's origin.
CREATE TABLE fix_reports (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  repositoryId INTEGER NOT NULL REFERENCES repositories ON DELETE CASCADE,
  sha TEXT NOT NULL,
  testedSha TEXT NOT NULL,
  ref TEXT NOT NULL,
  branch TEXT,
  pullNumber INTEGER,
  jobId INTEGER REFERENCES jobs ON DELETE SET NULL,
  reporter TEXT NOT NULL,
  isTrusted INTEGER NOT NULL,
  name TEXT NOT NULL,
  analysisId INTEGER REFERENCES analyses ON DELETE CASCADE,
  -- How many changes could not be sent or kept.
  omitted INTEGER NOT NULL,
  createdAt INTEGER NOT NULL
) STRICT;
CREATE INDEX fix_reports_by_commit ON fix_reports (repositoryId, sha);
CREATE INDEX fix_reports_by_job ON fix_reports (jobId);
CREATE INDEX fix_reports_by_analysis ON fix_reports (analysisId);
CREATE INDEX fix_reports_by_age ON fix_reports (createdAt);

CREATE TABLE fixes (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  reportId INTEGER NOT NULL REFERENCES fix_reports ON DELETE CASCADE,
  findingId INTEGER,
  description TEXT,
  edits TEXT NOT NULL,
  appliedSha TEXT
) STRICT;
CREATE INDEX fixes_by_report ON fixes (reportId);
CREATE INDEX applied_fixes ON fixes (appliedSha) WHERE appliedSha NOT NULL;
