-- For an action of this instance, the repository that its name meant. It may since have been renamed or deleted.
ALTER TABLE run_actions ADD COLUMN sourceId INTEGER;

-- Other owners' actions that an owner's runs took from this instance because the actions host had none of the name.
-- Somebody who takes the name on the host afterwards does not get those runs.
CREATE TABLE local_action_names (
  ownerId INTEGER NOT NULL REFERENCES accounts ON DELETE CASCADE,
  name TEXT NOT NULL,
  PRIMARY KEY (ownerId, name)
) STRICT, WITHOUT ROWID;
