-- When these were made was not kept. Each is given the nearest time that is known.
ALTER TABLE teams ADD COLUMN createdAt INTEGER NOT NULL DEFAULT 0;
UPDATE teams SET createdAt = (SELECT createdAt FROM accounts WHERE id = organisationId);

ALTER TABLE secrets ADD COLUMN createdAt INTEGER NOT NULL DEFAULT 0;
UPDATE secrets SET createdAt = updatedAt;

ALTER TABLE variables ADD COLUMN createdAt INTEGER NOT NULL DEFAULT 0;
UPDATE variables SET createdAt = updatedAt;

ALTER TABLE environments ADD COLUMN createdAt INTEGER NOT NULL DEFAULT 0;
ALTER TABLE environments ADD COLUMN updatedAt INTEGER NOT NULL DEFAULT 0;
UPDATE environments SET (createdAt, updatedAt) = (SELECT createdAt, createdAt FROM repositories WHERE id = repositoryId);

ALTER TABLE webhooks ADD COLUMN createdAt INTEGER NOT NULL DEFAULT 0;
ALTER TABLE webhooks ADD COLUMN updatedAt INTEGER NOT NULL DEFAULT 0;
UPDATE webhooks SET (createdAt, updatedAt) = (SELECT createdAt, createdAt FROM repositories WHERE id = repositoryId);

-- Of a delivery's last try.
ALTER TABLE webhook_deliveries ADD COLUMN triedAt INTEGER;
ALTER TABLE webhook_deliveries ADD COLUMN milliseconds INTEGER NOT NULL DEFAULT 0;
ALTER TABLE webhook_deliveries ADD COLUMN isRedelivery INTEGER NOT NULL DEFAULT 0;
