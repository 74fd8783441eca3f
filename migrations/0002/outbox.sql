-- For an event that is one of many from one act, how many there were. Those of smaller acts go first.
ALTER TABLE outbox ADD COLUMN bulk INTEGER NOT NULL DEFAULT 0;
DROP INDEX outbox_by_repository;
CREATE INDEX outbox_by_repository ON outbox (repositoryId, bulk, id);

-- A row with a subscriber is a copy of the event `eventId`, which that subscriber alone has yet to get.
ALTER TABLE outbox ADD COLUMN subscriber TEXT;
ALTER TABLE outbox ADD COLUMN eventId INTEGER;
-- A subscriber's copies with the same key are delivered in order.
ALTER TABLE outbox ADD COLUMN orderKey TEXT;
CREATE INDEX outbox_in_order ON outbox (repositoryId, subscriber, orderKey, id) WHERE orderKey IS NOT NULL;
