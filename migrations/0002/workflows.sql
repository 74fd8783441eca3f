-- When the schedule was last set or came due, so that a clock which goes back and forth fires nothing twice.
ALTER TABLE workflows ADD COLUMN scheduleCheckedAt INTEGER;

-- Whoever last changed the schedule or set it going. Null where that is not known.
ALTER TABLE workflows ADD COLUMN scheduleActorId INTEGER;

-- When these were made was not kept, so each is given the nearest time that is known.
ALTER TABLE workflows ADD COLUMN createdAt INTEGER;
ALTER TABLE workflows ADD COLUMN updatedAt INTEGER;
UPDATE workflows SET createdAt = coalesce(
  (SELECT createdAt FROM runs WHERE workflowId = workflows.id ORDER BY id LIMIT 1),
  (SELECT createdAt FROM repositories WHERE id = repositoryId)
);
UPDATE workflows SET updatedAt = createdAt;
