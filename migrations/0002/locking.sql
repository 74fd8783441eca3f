ALTER TABLE issues ADD COLUMN isLocked INTEGER NOT NULL DEFAULT 0;
ALTER TABLE issues ADD COLUMN lockReason TEXT;
UPDATE outbox SET payload = json_set(payload, '$.issue.isLocked', 0, '$.issue.lockReason', NULL)
WHERE type = 'issue.activity';
