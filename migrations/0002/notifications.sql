ALTER TABLE webhooks ADD COLUMN name TEXT NOT NULL DEFAULT '';
CREATE INDEX webhook_deliveries_tried ON webhook_deliveries (webhookId) WHERE tries > 0;

-- Finds everybody who was asked to decide a gate.
CREATE INDEX notifications_of_gates ON notifications (key) WHERE kind = 'gates';

UPDATE notifications
SET title = replace(title, ' is waiting for approval on ', ' is no longer waiting on '), key = key || ' decided'
WHERE kind = 'gates' AND NOT EXISTS (
  SELECT 1 FROM jobs WHERE id = CAST(substr(notifications.key, length('gate ') + 1) AS INTEGER) AND state = 'paused'
);
