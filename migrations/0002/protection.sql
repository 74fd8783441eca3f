UPDATE branch_rules SET rule = json_set(
  rule,
  '$.requiresCodeOwners', json('false'),
  '$.requiresResolvedThreads', json('false'),
  '$.requiresUpToDate', json('false'),
  '$.bypass', json('{"users": [], "teams": []}')
);

CREATE TABLE tag_rules (
  repositoryId INTEGER NOT NULL REFERENCES repositories ON DELETE CASCADE,
  pattern TEXT NOT NULL,
  rule TEXT NOT NULL,
  PRIMARY KEY (repositoryId, pattern)
) STRICT, WITHOUT ROWID;
