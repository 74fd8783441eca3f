-- Tried runs are removed sooner than others.
CREATE INDEX runs_tried ON runs (finishedAt) WHERE ref GLOB 'refs/try/*';
