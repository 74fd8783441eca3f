-- Set once the job's cancellation has been forced, which stops its `always()` steps too.
ALTER TABLE jobs ADD COLUMN isForced INTEGER NOT NULL DEFAULT 0;
