-- Workflows that an owner offers to all its repositories.
CREATE TABLE workflow_templates (
  ownerId INTEGER NOT NULL REFERENCES accounts ON DELETE CASCADE,
  name TEXT NOT NULL,
  description TEXT NOT NULL,
  text TEXT NOT NULL,
  updatedAt INTEGER NOT NULL,
  PRIMARY KEY (ownerId, name)
) STRICT;
