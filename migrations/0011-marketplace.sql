-- A blob is kept for as long as a foreign key in any table points at its row.
CREATE TABLE blobs (
  sha256 TEXT PRIMARY KEY,
  size INTEGER NOT NULL,
  storedAt INTEGER NOT NULL
) STRICT, WITHOUT ROWID;
