CREATE TABLE milestones (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  repositoryId INTEGER NOT NULL REFERENCES repositories ON DELETE CASCADE,
  number INTEGER NOT NULL,
  title TEXT NOT NULL COLLATE NOCASE,
  description TEXT NOT NULL,
  state TEXT NOT NULL CHECK (state IN ('open', 'closed')),
  dueAt INTEGER,
  authorId INTEGER NOT NULL,
  author TEXT NOT NULL,
  createdAt INTEGER NOT NULL,
  updatedAt INTEGER NOT NULL,
  closedAt INTEGER,
  UNIQUE (repositoryId, number),
  UNIQUE (repositoryId, title)
) STRICT;

ALTER TABLE issues ADD COLUMN milestoneId INTEGER REFERENCES milestones ON DELETE SET NULL;
CREATE INDEX issues_by_milestone ON issues (milestoneId, state) WHERE milestoneId NOT NULL;
