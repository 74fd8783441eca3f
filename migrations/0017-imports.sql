-- What an import has brought, by its name or id at the source. A row outlives what it is about, so that importing again
-- neither doubles a comment nor brings back one that was deleted.
CREATE TABLE imported (
  repositoryId INTEGER NOT NULL REFERENCES repositories ON DELETE CASCADE,
  kind TEXT NOT NULL,
  key TEXT NOT NULL,
  localId INTEGER NOT NULL,
  PRIMARY KEY (repositoryId, kind, key)
) STRICT, WITHOUT ROWID;
