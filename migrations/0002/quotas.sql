-- For a repository whose quota is not the server's usual one. Zero is no limit.
CREATE TABLE repository_quotas (
  repositoryId INTEGER PRIMARY KEY REFERENCES repositories ON DELETE CASCADE,
  bytes INTEGER NOT NULL
) STRICT;
