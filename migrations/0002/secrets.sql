-- When these were made was not kept, so each is given the nearest time that is known.
ALTER TABLE secrets ADD COLUMN createdAt INTEGER NOT NULL DEFAULT 0;
UPDATE secrets SET createdAt = updatedAt;

ALTER TABLE variables ADD COLUMN createdAt INTEGER NOT NULL DEFAULT 0;
UPDATE variables SET createdAt = updatedAt;
