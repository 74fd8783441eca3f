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
CREATE INDEX runs_by_finish ON runs (finishedAt) WHERE finishedAt IS NOT NULL;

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
