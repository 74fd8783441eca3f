CREATE TABLE workflow_versions (
  digest TEXT PRIMARY KEY,
  text TEXT NOT NULL
) STRICT;

CREATE TABLE workflows (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  repositoryId INTEGER NOT NULL REFERENCES repositories ON DELETE CASCADE,
  path TEXT NOT NULL,
  name TEXT NOT NULL,
  -- The file on the default branch. Null when that branch does not have it.
  version TEXT REFERENCES workflow_versions,
  isDisabled INTEGER NOT NULL DEFAULT 0,
  scheduledAt INTEGER,
  UNIQUE (repositoryId, path)
) STRICT;
CREATE INDEX workflows_by_schedule ON workflows (scheduledAt) WHERE scheduledAt IS NOT NULL;

-- The latest events that reached a workflow and started no run.
CREATE TABLE turned_away (
  id INTEGER PRIMARY KEY,
  workflowId INTEGER NOT NULL REFERENCES workflows ON DELETE CASCADE,
  event TEXT NOT NULL,
  ref TEXT NOT NULL,
  sha TEXT NOT NULL,
  reason TEXT NOT NULL,
  createdAt INTEGER NOT NULL
) STRICT;
CREATE INDEX turned_away_by_workflow ON turned_away (workflowId, id);

CREATE TABLE runs (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  repositoryId INTEGER NOT NULL REFERENCES repositories ON DELETE CASCADE,
  number INTEGER NOT NULL,
  workflowId INTEGER NOT NULL REFERENCES workflows ON DELETE CASCADE,
  workflowName TEXT NOT NULL,
  -- What caused the run. The same cause starts a workflow once, however often it is delivered.
  cause TEXT,
  event TEXT NOT NULL,
  ref TEXT NOT NULL,
  sha TEXT NOT NULL,
  branch TEXT,
  title TEXT NOT NULL,
  actor TEXT NOT NULL,
  isTrusted INTEGER NOT NULL,
  awaitsApproval INTEGER NOT NULL,
  attempt INTEGER NOT NULL DEFAULT 1,
  attemptActor TEXT NOT NULL,
  state TEXT NOT NULL,
  reason TEXT,
  cancellation TEXT CHECK (cancellation IN ('graceful', 'forced')),
  createdAt INTEGER NOT NULL,
  queuedAt INTEGER NOT NULL,
  startedAt INTEGER,
  finishedAt INTEGER,
  UNIQUE (repositoryId, number),
  UNIQUE (workflowId, cause)
) STRICT;
CREATE INDEX runs_by_sha ON runs (repositoryId, sha, number);
CREATE INDEX runs_by_branch ON runs (repositoryId, branch, number);
CREATE INDEX runs_by_workflow ON runs (workflowId, number);

-- Apart from the run's row, which is read and rewritten far more often.
CREATE TABLE run_inputs (
  runId INTEGER PRIMARY KEY REFERENCES runs ON DELETE CASCADE,
  input TEXT NOT NULL,
  seal TEXT NOT NULL
) STRICT;

-- How each attempt before the current one ended.
CREATE TABLE past_attempts (
  runId INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
  attempt INTEGER NOT NULL,
  attemptActor TEXT NOT NULL,
  state TEXT NOT NULL,
  reason TEXT,
  queuedAt INTEGER NOT NULL,
  startedAt INTEGER,
  finishedAt INTEGER,
  PRIMARY KEY (runId, attempt)
) STRICT, WITHOUT ROWID;

-- One row for each attempt at each job. A finished row never changes state again: another row replaces it.
CREATE TABLE jobs (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  runId INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
  repositoryId INTEGER NOT NULL,
  -- Which job this is within the run, as "key:leg". A called workflow's jobs have the caller's in front.
  caller TEXT NOT NULL,
  key TEXT NOT NULL,
  leg INTEGER NOT NULL DEFAULT 0,
  -- The index, in the run's input, of the workflow file that defines it.
  source INTEGER NOT NULL,
  kind TEXT NOT NULL,
  name TEXT NOT NULL,
  attempt INTEGER NOT NULL DEFAULT 1,
  runAttempt INTEGER NOT NULL,
  replacedIn INTEGER,
  state TEXT NOT NULL,
  reason TEXT,
  -- Everything that was evaluated once its needs had finished.
  plan TEXT,
  -- What it asks of a runner, in a canonical form, so that claims look at each distinct demand once.
  demand TEXT,
  priority INTEGER NOT NULL DEFAULT 0,
  outputs TEXT,
  -- Over its place in the run, its plan and its outputs. Null while it has neither.
  seal TEXT,
  exitStatus INTEGER,
  failure TEXT,
  runnersLost INTEGER NOT NULL DEFAULT 0,
  retries INTEGER NOT NULL DEFAULT 0,
  -- Who opened a gate, and the run that a trigger started.
  openedBy TEXT,
  startedRunId INTEGER,
  -- When its environment first held it, which is where a wait timer counts from.
  heldAt INTEGER,
  runnerId INTEGER REFERENCES runners ON DELETE SET NULL,
  -- Where it ran, by name, because an ephemeral runner's row does not last.
  runnerName TEXT,
  pool TEXT,
  queue TEXT,
  claimNonce TEXT,
  credential TEXT UNIQUE,
  sealedMasks TEXT,
  leaseExpiresAt INTEGER,
  deadline INTEGER,
  createdAt INTEGER NOT NULL,
  queuedAt INTEGER,
  startedAt INTEGER,
  finishedAt INTEGER
) STRICT;
CREATE INDEX jobs_by_run ON jobs (runId, replacedIn);
CREATE INDEX jobs_claimable ON jobs (demand, priority DESC, queuedAt, id) WHERE state = 'queued';
CREATE INDEX jobs_by_started_run ON jobs (startedRunId) WHERE startedRunId IS NOT NULL;
CREATE INDEX jobs_paused ON jobs (repositoryId) WHERE state = 'paused';
CREATE INDEX jobs_by_runner ON jobs (runnerId, finishedAt) WHERE runnerId IS NOT NULL;
CREATE INDEX jobs_by_lease ON jobs (leaseExpiresAt) WHERE leaseExpiresAt IS NOT NULL;
CREATE INDEX jobs_by_deadline ON jobs (deadline) WHERE deadline IS NOT NULL;

-- Runs and jobs that hold or wait for a concurrency group, in order of arrival.
CREATE TABLE group_members (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  repositoryId INTEGER NOT NULL,
  name TEXT NOT NULL,
  -- The run's place in push order. A triggered run takes the place of the run that triggered it.
  rank INTEGER NOT NULL,
  runId INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
  jobId INTEGER REFERENCES jobs ON DELETE CASCADE
) STRICT;
CREATE INDEX group_members_by_name ON group_members (repositoryId, name, id);
CREATE INDEX group_members_by_run ON group_members (runId);
CREATE INDEX group_members_by_job ON group_members (jobId);

CREATE TABLE steps (
  jobId INTEGER NOT NULL REFERENCES jobs ON DELETE CASCADE,
  number INTEGER NOT NULL,
  name TEXT NOT NULL,
  state TEXT NOT NULL,
  reason TEXT,
  summary TEXT,
  startedAt INTEGER,
  finishedAt INTEGER,
  PRIMARY KEY (jobId, number)
) STRICT;

-- The commit that each remote action resolved to, which later jobs and attempts of the run reuse.
CREATE TABLE run_actions (
  runId INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
  repository TEXT NOT NULL,
  ref TEXT NOT NULL,
  sha TEXT NOT NULL,
  PRIMARY KEY (runId, repository, ref)
) STRICT, WITHOUT ROWID;

CREATE TABLE run_settings (
  repositoryId INTEGER PRIMARY KEY REFERENCES repositories ON DELETE CASCADE,
  settings TEXT NOT NULL
) STRICT;

-- Events sent to a run, kept until a job that awaits one takes it.
CREATE TABLE run_events (
  id INTEGER PRIMARY KEY,
  runId INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
  name TEXT NOT NULL,
  key TEXT,
  payload TEXT NOT NULL,
  sender TEXT NOT NULL,
  isTaken INTEGER NOT NULL DEFAULT 0,
  UNIQUE (runId, name, key)
) STRICT;

CREATE TABLE run_metadata (
  runId INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
  key TEXT NOT NULL,
  value TEXT NOT NULL,
  PRIMARY KEY (runId, key)
) STRICT;
