CREATE TABLE members (
  organisationId INTEGER NOT NULL REFERENCES accounts ON DELETE CASCADE,
  userId INTEGER NOT NULL REFERENCES accounts ON DELETE CASCADE,
  role TEXT NOT NULL CHECK (role IN ('member', 'owner')),
  PRIMARY KEY (organisationId, userId)
) STRICT;

-- Nobody is put in an organisation without accepting.
CREATE TABLE invitations (
  organisationId INTEGER NOT NULL REFERENCES accounts ON DELETE CASCADE,
  userId INTEGER NOT NULL REFERENCES accounts ON DELETE CASCADE,
  role TEXT NOT NULL CHECK (role IN ('member', 'owner')),
  inviterId INTEGER NOT NULL REFERENCES accounts ON DELETE CASCADE,
  expiresAt INTEGER NOT NULL,
  PRIMARY KEY (organisationId, userId)
) STRICT;

CREATE TABLE teams (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  organisationId INTEGER NOT NULL REFERENCES accounts ON DELETE CASCADE,
  name TEXT NOT NULL COLLATE NOCASE,
  UNIQUE (organisationId, name)
) STRICT;

-- Leaving an organisation leaves its teams.
CREATE TABLE team_members (
  teamId INTEGER NOT NULL REFERENCES teams ON DELETE CASCADE,
  organisationId INTEGER NOT NULL,
  userId INTEGER NOT NULL,
  PRIMARY KEY (teamId, userId),
  FOREIGN KEY (organisationId, userId) REFERENCES members ON DELETE CASCADE
) STRICT;

CREATE TABLE team_grants (
  repositoryId INTEGER NOT NULL REFERENCES repositories ON DELETE CASCADE,
  teamId INTEGER NOT NULL REFERENCES teams ON DELETE CASCADE,
  role TEXT NOT NULL CHECK (role IN ('read', 'write', 'admin')),
  PRIMARY KEY (repositoryId, teamId)
) STRICT;

CREATE TABLE collaborators (
  repositoryId INTEGER NOT NULL REFERENCES repositories ON DELETE CASCADE,
  userId INTEGER NOT NULL REFERENCES accounts ON DELETE CASCADE,
  role TEXT NOT NULL CHECK (role IN ('read', 'write', 'admin')),
  PRIMARY KEY (repositoryId, userId)
) STRICT;
