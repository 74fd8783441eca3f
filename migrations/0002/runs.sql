-- Set once the job's cancellation has been forced, which stops its `always()` steps too.
ALTER TABLE jobs ADD COLUMN isForced INTEGER NOT NULL DEFAULT 0;

-- When the schedule was last set or came due, so that a clock which goes back and forth fires nothing twice.
ALTER TABLE workflows ADD COLUMN scheduleCheckedAt INTEGER;

-- For an event that is one of many from one act, how many there were. Those of smaller acts go first.
ALTER TABLE outbox ADD COLUMN bulk INTEGER NOT NULL DEFAULT 0;
DROP INDEX outbox_by_repository;
CREATE INDEX outbox_by_repository ON outbox (repositoryId, bulk, id);
