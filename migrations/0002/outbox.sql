-- A row with a subscriber is a copy of the event `eventId`, which that subscriber alone has yet to get.
ALTER TABLE outbox ADD COLUMN subscriber TEXT;
ALTER TABLE outbox ADD COLUMN eventId INTEGER;
-- A subscriber's copies with the same key are delivered in order.
ALTER TABLE outbox ADD COLUMN orderKey TEXT;
CREATE INDEX outbox_in_order ON outbox (repositoryId, subscriber, orderKey, id) WHERE orderKey IS NOT NULL;
