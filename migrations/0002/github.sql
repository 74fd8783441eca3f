-- GitHub's shape of a repository is in every payload, so what it counts is kept and not counted each time.
ALTER TABLE repositories ADD COLUMN openIssues INTEGER NOT NULL DEFAULT 0;
UPDATE repositories SET openIssues = (SELECT count(*) FROM issues WHERE repositoryId = repositories.id AND state = 'open');

CREATE TRIGGER count_opened_issue AFTER INSERT ON issues WHEN new.state = 'open' BEGIN
  UPDATE repositories SET openIssues = openIssues + 1 WHERE id = new.repositoryId;
END;
CREATE TRIGGER count_changed_issue AFTER UPDATE OF state ON issues WHEN new.state <> old.state BEGIN
  UPDATE repositories SET openIssues = openIssues + iif(new.state = 'open', 1, -1) WHERE id = new.repositoryId;
END;

-- So that the number of a run that was deleted is not given to another.
ALTER TABLE repositories ADD COLUMN lastDeletedRun INTEGER NOT NULL DEFAULT 0;

CREATE INDEX repositories_by_parent ON repositories (forkOfId) WHERE forkOfId IS NOT NULL;

-- What an outside system says of a check that our own states and summary do not hold, as JSON.
ALTER TABLE checks ADD COLUMN reported TEXT;

ALTER TABLE workflows ADD COLUMN createdAt INTEGER;
ALTER TABLE workflows ADD COLUMN updatedAt INTEGER;
UPDATE workflows SET createdAt = coalesce(
  (SELECT createdAt FROM runs WHERE workflowId = workflows.id ORDER BY id LIMIT 1),
  (SELECT createdAt FROM repositories WHERE id = repositoryId)
);
UPDATE workflows SET updatedAt = createdAt;

-- One thing that happens can be several of GitHub's events, as a new branch is both a push and a create.
ALTER TABLE webhook_deliveries RENAME TO former_deliveries;
DROP INDEX webhook_deliveries_by_webhook;
DROP INDEX webhook_deliveries_due;
DROP INDEX webhook_deliveries_by_age;
DROP INDEX webhook_deliveries_tried;
CREATE TABLE webhook_deliveries (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  webhookId INTEGER NOT NULL REFERENCES webhooks ON DELETE CASCADE,
  -- The outbox event that it tells of. A ping or a redelivery has none.
  eventId INTEGER,
  guid TEXT NOT NULL,
  event TEXT NOT NULL,
  action TEXT,
  tries INTEGER NOT NULL DEFAULT 0,
  dueAt INTEGER,
  status INTEGER,
  response TEXT,
  createdAt INTEGER NOT NULL,
  body TEXT NOT NULL,
  UNIQUE (webhookId, eventId, event)
) STRICT;
CREATE INDEX webhook_deliveries_by_webhook ON webhook_deliveries (webhookId);
CREATE INDEX webhook_deliveries_due ON webhook_deliveries (webhookId, dueAt) WHERE dueAt IS NOT NULL;
CREATE INDEX webhook_deliveries_by_age ON webhook_deliveries (createdAt);
CREATE INDEX webhook_deliveries_tried ON webhook_deliveries (webhookId) WHERE tries > 0;
INSERT INTO sqlite_sequence (name, seq) SELECT 'webhook_deliveries', seq FROM sqlite_sequence WHERE name = 'former_deliveries';
INSERT INTO webhook_deliveries SELECT * FROM former_deliveries;
DROP TABLE former_deliveries;
