-- Set once the job's cancellation has been forced, which stops its `always()` steps too.
ALTER TABLE jobs ADD COLUMN isForced INTEGER NOT NULL DEFAULT 0;

-- The pull request that a run is about, if it is about one.
ALTER TABLE runs ADD COLUMN pullNumber INTEGER;
UPDATE runs SET pullNumber = (SELECT input ->> '$.payload.pull_request.number' FROM run_inputs WHERE runId = runs.id)
WHERE event LIKE 'pull_request%';
UPDATE runs SET pullNumber = (
  SELECT root.pullNumber FROM run_inputs JOIN runs AS root ON root.id = input ->> '$.triggeredBy.rootId'
  WHERE runId = runs.id AND input ->> '$.baseRef' IS NOT NULL
)
WHERE event = 'workflow_dispatch';
CREATE INDEX runs_awaiting_approval ON runs (repositoryId, pullNumber) WHERE awaitsApproval AND state = 'waiting';

-- So that the number of a run that was deleted is not given to another.
ALTER TABLE repositories ADD COLUMN lastDeletedRun INTEGER NOT NULL DEFAULT 0;

-- What a job's token gets where no `permissions` are written: the owner's choice, and what a run's attempt began with.
ALTER TABLE accounts ADD COLUMN defaultToken TEXT NOT NULL DEFAULT 'unset';
ALTER TABLE runs ADD COLUMN writesByDefault INTEGER NOT NULL DEFAULT 0;

-- Tried runs are removed sooner than others.
CREATE INDEX runs_tried ON runs (finishedAt) WHERE ref GLOB 'refs/try/*';
