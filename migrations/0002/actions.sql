-- For an action of this instance, the repository that its name meant. It may since have been renamed or deleted.
ALTER TABLE run_actions ADD COLUMN sourceId INTEGER;
-- What the log of each job that uses it says about the choice of commit.
ALTER TABLE run_actions ADD COLUMN remark TEXT;

-- Other owners' actions that an owner's runs took from this instance because the actions host had none of the name.
-- Somebody who takes the name on the host afterwards does not get those runs.
CREATE TABLE local_action_names (
  ownerId INTEGER NOT NULL REFERENCES accounts ON DELETE CASCADE,
  name TEXT NOT NULL,
  PRIMARY KEY (ownerId, name)
) STRICT, WITHOUT ROWID;

-- Where each exact version tag of a mirrored action was when it was first seen, and where its host has it now if that differs.
CREATE TABLE action_tags (
  host TEXT NOT NULL,
  repository TEXT NOT NULL,
  tag TEXT NOT NULL,
  sha TEXT NOT NULL,
  movedTo TEXT,
  isTold INTEGER NOT NULL DEFAULT 0,
  PRIMARY KEY (host, repository, tag)
) STRICT, WITHOUT ROWID;
