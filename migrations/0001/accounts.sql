-- Users and organisations share one namespace, because either can own a repository.
CREATE TABLE accounts (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  name TEXT NOT NULL COLLATE NOCASE UNIQUE,
  kind TEXT NOT NULL CHECK (kind IN ('user', 'organisation')),
  isAdmin INTEGER NOT NULL DEFAULT 0,
  isDisabled INTEGER NOT NULL DEFAULT 0,
  email TEXT,
  passwordHash TEXT,
  createdAt INTEGER NOT NULL
) STRICT;

CREATE TABLE sessions (
  digest TEXT PRIMARY KEY,
  userId INTEGER NOT NULL REFERENCES accounts ON DELETE CASCADE,
  expiresAt INTEGER NOT NULL
) STRICT;

-- Codes that work once, for one purpose.
CREATE TABLE passes (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  digest TEXT NOT NULL UNIQUE,
  purpose TEXT NOT NULL,
  note TEXT NOT NULL,
  userId INTEGER NOT NULL REFERENCES accounts ON DELETE CASCADE,
  expiresAt INTEGER NOT NULL
) STRICT;

-- A token belongs to a user, or to a job for as long as that job holds its lease.
CREATE TABLE tokens (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  digest TEXT NOT NULL UNIQUE,
  name TEXT NOT NULL,
  userId INTEGER REFERENCES accounts ON DELETE CASCADE,
  jobId INTEGER UNIQUE REFERENCES jobs ON DELETE CASCADE,
  repositoryId INTEGER REFERENCES repositories ON DELETE CASCADE,
  scopes TEXT NOT NULL,
  createdAt INTEGER NOT NULL,
  expiresAt INTEGER,
  CHECK ((userId IS NULL) <> (jobId IS NULL))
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

-- Names rather than references, so that an entry outlives what it is about.
CREATE TABLE audit_log (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  verb TEXT NOT NULL,
  actor TEXT NOT NULL,
  tokenId INTEGER,
  tokenName TEXT,
  repositoryId INTEGER,
  repository TEXT,
  detail TEXT NOT NULL,
  createdAt INTEGER NOT NULL
) STRICT;
CREATE INDEX audit_log_by_repository ON audit_log (repositoryId, id);
