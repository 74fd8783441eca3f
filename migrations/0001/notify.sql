CREATE TABLE notifications (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  userId INTEGER NOT NULL REFERENCES accounts ON DELETE CASCADE,
  repositoryId INTEGER NOT NULL REFERENCES repositories ON DELETE CASCADE,
  -- What it is about, such as one attempt of a run. A person hears of each thing once.
  key TEXT NOT NULL,
  kind TEXT NOT NULL,
  title TEXT NOT NULL,
  body TEXT NOT NULL,
  -- Under the repository's own address, which can change.
  path TEXT NOT NULL,
  isFailure INTEGER NOT NULL,
  isRead INTEGER NOT NULL DEFAULT 0,
  mailDueAt INTEGER,
  mailTries INTEGER NOT NULL DEFAULT 0,
  createdAt INTEGER NOT NULL,
  UNIQUE (userId, key)
) STRICT;
CREATE INDEX notifications_by_user ON notifications (userId, isRead, repositoryId);
CREATE INDEX notifications_to_mail ON notifications (mailDueAt) WHERE mailDueAt IS NOT NULL;

-- The kinds of notification that a person also wants by mail.
CREATE TABLE mail_preferences (
  userId INTEGER NOT NULL REFERENCES accounts ON DELETE CASCADE,
  kind TEXT NOT NULL,
  PRIMARY KEY (userId, kind)
) STRICT, WITHOUT ROWID;

CREATE TABLE notification_rules (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  repositoryId INTEGER NOT NULL REFERENCES repositories ON DELETE CASCADE,
  userId INTEGER NOT NULL REFERENCES accounts ON DELETE CASCADE,
  -- Patterns. The empty one matches anything, and as a job it means the run as a whole.
  workflow TEXT NOT NULL,
  branch TEXT NOT NULL,
  job TEXT NOT NULL,
  outcome TEXT NOT NULL,
  UNIQUE (repositoryId, userId, workflow, branch, job, outcome)
) STRICT;

CREATE TABLE webhooks (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  repositoryId INTEGER NOT NULL REFERENCES repositories ON DELETE CASCADE,
  origin TEXT NOT NULL,
  -- The whole address and the secret. For Slack, the address is the secret.
  sealed TEXT NOT NULL,
  events TEXT NOT NULL,
  format TEXT NOT NULL,
  isActive INTEGER NOT NULL DEFAULT 1
) STRICT;
CREATE INDEX webhooks_by_repository ON webhooks (repositoryId);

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
  UNIQUE (webhookId, eventId)
) STRICT;
CREATE INDEX webhook_deliveries_by_webhook ON webhook_deliveries (webhookId);
CREATE INDEX webhook_deliveries_due ON webhook_deliveries (webhookId, dueAt) WHERE dueAt IS NOT NULL;
CREATE INDEX webhook_deliveries_by_age ON webhook_deliveries (createdAt);
