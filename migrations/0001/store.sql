-- Times are milliseconds since the Unix epoch, in every table.

-- Events that have happened and that their subscribers have not yet finished with.
CREATE TABLE outbox (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  repositoryId INTEGER NOT NULL,
  type TEXT NOT NULL,
  payload TEXT NOT NULL,
  failures INTEGER NOT NULL DEFAULT 0,
  dueAt INTEGER NOT NULL
) STRICT;
CREATE INDEX outbox_by_repository ON outbox (repositoryId, id);

-- The working keys, encrypted under the application key, which is not in the database.
CREATE TABLE keyring (
  id INTEGER PRIMARY KEY CHECK (id = 1),
  sealed TEXT NOT NULL
) STRICT;

-- A blob is kept for as long as a foreign key in any table points at its row.
CREATE TABLE blobs (
  sha256 TEXT PRIMARY KEY,
  size INTEGER NOT NULL,
  storedAt INTEGER NOT NULL
) STRICT, WITHOUT ROWID;
