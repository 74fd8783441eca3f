-- The text of a workflow file, by its hash.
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

-- Workflows that an owner offers to all its repositories.
CREATE TABLE workflow_templates (
  ownerId INTEGER NOT NULL REFERENCES accounts ON DELETE CASCADE,
  name TEXT NOT NULL,
  description TEXT NOT NULL,
  text TEXT NOT NULL,
  updatedAt INTEGER NOT NULL,
  PRIMARY KEY (ownerId, name)
) STRICT;

CREATE TABLE run_settings (
  repositoryId INTEGER PRIMARY KEY REFERENCES repositories ON DELETE CASCADE,
  settings TEXT NOT NULL
) STRICT;
