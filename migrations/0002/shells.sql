-- The machine of a failed job, which its runner has kept.
CREATE TABLE kept_machines (
  jobId INTEGER PRIMARY KEY REFERENCES jobs ON DELETE CASCADE,
  -- The step that a new attempt would start from, or else why none can.
  step TEXT,
  obstacle TEXT,
  expiresAt INTEGER NOT NULL,
  -- Null once it has gone. The row stays, to say why.
  leaseExpiresAt INTEGER,
  whyGone TEXT
) STRICT;
CREATE INDEX kept_machines_by_lease ON kept_machines (leaseExpiresAt) WHERE leaseExpiresAt IS NOT NULL;

-- Each shell that was opened on a job's machine, also in the attempts that the job carries on from.
CREATE TABLE shell_visits (
  jobId INTEGER NOT NULL REFERENCES jobs ON DELETE CASCADE,
  shell TEXT NOT NULL,
  userName TEXT NOT NULL,
  openedAt INTEGER NOT NULL,
  PRIMARY KEY (jobId, shell)
) STRICT;

-- The earlier attempt at the job in which the step really ran.
ALTER TABLE steps ADD COLUMN carriedFrom INTEGER;
