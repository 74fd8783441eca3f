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

CREATE TABLE ssh_keys (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  userId INTEGER NOT NULL REFERENCES accounts ON DELETE CASCADE,
  name TEXT NOT NULL,
  fingerprint TEXT NOT NULL UNIQUE,
  publicKey TEXT NOT NULL,
  createdAt INTEGER NOT NULL,
  usedAt INTEGER
) STRICT;

-- `lastStep` is the period of the last code accepted. It is null until a first code shows that the app is set up.
CREATE TABLE second_factors (
  userId INTEGER PRIMARY KEY REFERENCES accounts ON DELETE CASCADE,
  sealedSecret TEXT NOT NULL,
  lastStep INTEGER
) STRICT;

CREATE TABLE recovery_codes (
  userId INTEGER NOT NULL REFERENCES second_factors ON DELETE CASCADE,
  digest TEXT NOT NULL,
  PRIMARY KEY (userId, digest)
) STRICT;

-- Who a single sign-on provider says a user is. Its subject is the only claim that it promises not to reuse.
CREATE TABLE identities (
  issuer TEXT NOT NULL,
  subject TEXT NOT NULL,
  userId INTEGER NOT NULL REFERENCES accounts ON DELETE CASCADE,
  PRIMARY KEY (issuer, subject),
  UNIQUE (issuer, userId)
) STRICT;

-- Recent tries at something that is rate-limited.
CREATE TABLE tries (
  id INTEGER PRIMARY KEY,
  subject TEXT NOT NULL,
  expiresAt INTEGER NOT NULL
) STRICT;
CREATE INDEX tries_by_subject ON tries (subject, expiresAt);
