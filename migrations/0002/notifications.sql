-- Finds everybody who was asked to decide a gate.
CREATE INDEX notifications_of_gates ON notifications (key) WHERE kind = 'gates';

UPDATE notifications
SET title = replace(title, ' is waiting for approval on ', ' is no longer waiting on '), key = key || ' decided'
WHERE kind = 'gates' AND NOT EXISTS (
  SELECT 1 FROM jobs WHERE id = CAST(substr(notifications.key, length('gate ') + 1) AS INTEGER) AND state = 'paused'
);

-- Without this, deleting a repository reads every row of the table.
CREATE INDEX notifications_of_repository ON notifications (repositoryId);

-- Only a choice is stored. Without one, it depends on whether the user can write.
CREATE TABLE watchers (
  repositoryId INTEGER NOT NULL REFERENCES repositories ON DELETE CASCADE,
  userId INTEGER NOT NULL REFERENCES accounts ON DELETE CASCADE,
  level TEXT NOT NULL CHECK (level IN ('all', 'new', 'participating', 'ignore')),
  PRIMARY KEY (repositoryId, userId)
) STRICT, WITHOUT ROWID;
CREATE INDEX watchers_by_user ON watchers (userId);
