ALTER TABLE webhooks ADD COLUMN name TEXT NOT NULL DEFAULT '';

-- When these were made was not kept, so each is given the nearest time that is known.
ALTER TABLE webhooks ADD COLUMN createdAt INTEGER NOT NULL DEFAULT 0;
ALTER TABLE webhooks ADD COLUMN updatedAt INTEGER NOT NULL DEFAULT 0;
UPDATE webhooks SET (createdAt, updatedAt) = (SELECT createdAt, createdAt FROM repositories WHERE id = repositoryId);

-- One thing that happens can be several of GitHub's events, as a new branch is both a push and a create.
ALTER TABLE webhook_deliveries RENAME TO former_deliveries;
DROP INDEX webhook_deliveries_by_webhook;
DROP INDEX webhook_deliveries_due;
DROP INDEX webhook_deliveries_by_age;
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
  -- Of its last try.
  triedAt INTEGER,
  milliseconds INTEGER NOT NULL DEFAULT 0,
  isRedelivery INTEGER NOT NULL DEFAULT 0,
  UNIQUE (webhookId, eventId, event)
) STRICT;
CREATE INDEX webhook_deliveries_by_webhook ON webhook_deliveries (webhookId);
CREATE INDEX webhook_deliveries_due ON webhook_deliveries (webhookId, dueAt) WHERE dueAt IS NOT NULL;
CREATE INDEX webhook_deliveries_by_age ON webhook_deliveries (createdAt);
CREATE INDEX webhook_deliveries_tried ON webhook_deliveries (webhookId) WHERE tries > 0;
INSERT INTO sqlite_sequence (name, seq) SELECT 'webhook_deliveries', seq FROM sqlite_sequence WHERE name = 'former_deliveries';
INSERT INTO webhook_deliveries SELECT *, NULL, 0, 0 FROM former_deliveries;
DROP TABLE former_deliveries;
