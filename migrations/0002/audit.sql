-- The user or organisation whose affair an entry is.
ALTER TABLE audit_log ADD COLUMN ownerId INTEGER;

-- A fork of a private repository may be closed to the owners of its own organisation.
UPDATE audit_log SET ownerId = (
  SELECT id FROM accounts
  WHERE name = coalesce(
    substr(repository, 1, instr(repository, '/') - 1), detail ->> '$.organisation', detail ->> '$.owner'
  )
)
WHERE NOT EXISTS (
  SELECT 1 FROM repositories fork JOIN repositories parent ON parent.id = fork.forkOfId
  WHERE fork.id = repositoryId AND parent.isPrivate
);

CREATE INDEX audit_log_by_owner ON audit_log (ownerId, id);
CREATE INDEX audit_log_of_failed_sign_ins ON audit_log (createdAt) WHERE verb = 'user.sign_in_failed';

UPDATE audit_log SET verb = 'repository.updated' WHERE verb = 'repository.archived';
UPDATE audit_log SET verb = 'ssh_key.deleted' WHERE verb = 'ssh_key.removed';
