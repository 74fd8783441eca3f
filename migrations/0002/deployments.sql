-- A deployment can be asked for before it is made, and whoever makes it reports on it. The check of its state has to change.
CREATE TABLE new_deployments (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  repositoryId INTEGER NOT NULL REFERENCES repositories ON DELETE CASCADE,
  environment TEXT NOT NULL COLLATE NOCASE,
  sha TEXT NOT NULL,
  ref TEXT NOT NULL,
  url TEXT,
  state TEXT NOT NULL CHECK (state IN ('pending', 'active', 'inactive', 'failed', 'replaced', 'merged', 'closed')),
  -- Set on a preview.
  pullNumber INTEGER,
  runNumber INTEGER,
  actor TEXT NOT NULL,
  createdAt INTEGER NOT NULL,
  endedAt INTEGER,
  task TEXT NOT NULL DEFAULT 'deploy',
  description TEXT,
  payload TEXT NOT NULL DEFAULT '{}',
  isTransient INTEGER NOT NULL DEFAULT 0,
  isProduction INTEGER NOT NULL DEFAULT 0
) STRICT;
INSERT INTO new_deployments
  (id, repositoryId, environment, sha, ref, url, state, pullNumber, runNumber, actor, createdAt, endedAt, isProduction)
SELECT id, repositoryId, environment, sha, ref, url, state, pullNumber, runNumber, actor, createdAt, endedAt,
       environment = 'production'
FROM deployments;
DROP TABLE deployments;
ALTER TABLE new_deployments RENAME TO deployments;
CREATE INDEX deployments_by_repository ON deployments (repositoryId, id);
CREATE INDEX deployments_active ON deployments (repositoryId, pullNumber) WHERE state = 'active';

-- The states are GitHub's.
CREATE TABLE deployment_statuses (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  deploymentId INTEGER NOT NULL REFERENCES deployments ON DELETE CASCADE,
  state TEXT NOT NULL,
  environment TEXT NOT NULL,
  description TEXT NOT NULL DEFAULT '',
  url TEXT,
  logUrl TEXT,
  actor TEXT NOT NULL,
  createdAt INTEGER NOT NULL
) STRICT;
CREATE INDEX deployment_statuses_by_deployment ON deployment_statuses (deploymentId);

INSERT INTO deployment_statuses (deploymentId, state, environment, url, actor, createdAt)
SELECT id, iif(state = 'failed', 'failure', 'success'), environment, url, actor, createdAt FROM deployments;
INSERT INTO deployment_statuses (deploymentId, state, environment, actor, createdAt)
SELECT id, 'inactive', environment, actor, endedAt FROM deployments WHERE endedAt IS NOT NULL;
