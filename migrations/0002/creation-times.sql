-- When these were made was not kept. Each is given the nearest time that is known.
ALTER TABLE teams ADD COLUMN createdAt INTEGER NOT NULL DEFAULT 0;
UPDATE teams SET createdAt = (SELECT createdAt FROM accounts WHERE id = organisationId);
