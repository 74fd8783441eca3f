-- Whoever last changed the schedule or set it going. Null where that is not known.
ALTER TABLE workflows ADD COLUMN scheduleActorId INTEGER;
