CREATE TABLE secrets (
  repositoryId INTEGER NOT NULL REFERENCES repositories ON DELETE CASCADE,
  name TEXT NOT NULL,
  sealed TEXT NOT NULL,
  updatedAt INTEGER NOT NULL,
  PRIMARY KEY (repositoryId, name)
) STRICT;

CREATE TABLE variables (
  repositoryId INTEGER NOT NULL REFERENCES repositories ON DELETE CASCADE,
  name TEXT NOT NULL,
  value TEXT NOT NULL,
  updatedAt INTEGER NOT NULL,
  PRIMARY KEY (repositoryId, name)
) STRICT;
