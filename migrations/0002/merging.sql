-- A pull request that merges once nothing stands in its way. Without a user, a job's token asked for it.
CREATE TABLE auto_merges (
  issueId INTEGER PRIMARY KEY REFERENCES issues ON DELETE CASCADE,
  repositoryId INTEGER NOT NULL REFERENCES repositories ON DELETE CASCADE,
  userId INTEGER REFERENCES accounts ON DELETE CASCADE,
  method TEXT NOT NULL,
  message TEXT,
  enabledAt INTEGER NOT NULL,
  -- A merge that happens later may do no more than the token that asked for it.
  lacksWorkflows INTEGER NOT NULL DEFAULT 0
) STRICT;
CREATE INDEX auto_merges_by_repository ON auto_merges (repositoryId);
CREATE INDEX auto_merges_by_user ON auto_merges (userId);

-- As in auto_merges.
ALTER TABLE merge_queue_entries ADD COLUMN lacksWorkflows INTEGER NOT NULL DEFAULT 0;

ALTER TABLE repositories ADD COLUMN mergeMethods TEXT NOT NULL DEFAULT 'merge,squash,rebase';
ALTER TABLE repositories ADD COLUMN deletesMergedBranches INTEGER NOT NULL DEFAULT 0;

-- For one that was stacked on another: the last of that one's commits which it had, and the commit that those landed as.
ALTER TABLE pulls ADD COLUMN inheritedSha TEXT;
ALTER TABLE pulls ADD COLUMN inheritedAs TEXT;
-- The writer of the fork who lets the base's writers update its branch.
ALTER TABLE pulls ADD COLUMN updatesAllowedById INTEGER;
