-- A timeline's entries are data. src/forge/issues/timeline.ts has their kinds and fields, and words them.
CREATE TABLE timeline_entries (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  issueId INTEGER NOT NULL REFERENCES issues ON DELETE CASCADE,
  authorId INTEGER NOT NULL,
  author TEXT NOT NULL,
  kind TEXT NOT NULL,
  -- A JSON object.
  fields TEXT NOT NULL,
  createdAt INTEGER NOT NULL
) STRICT;
CREATE INDEX timeline_entries_by_issue ON timeline_entries (issueId);

-- Every sentence of the first format, by the words before and after its fields, and between them if it has two.
-- Nothing in one was escaped. That is no matter: the first of two fields is a commit, branch or user, with no space in it.
CREATE TEMP TABLE sentences (kind, opening, field, middle, secondField, ending);
INSERT INTO sentences VALUES
  ('renamed', 'changed the title from "', 'old_title', NULL, NULL, '"'),
  ('closed_by_pull', 'closed this in #', 'number', NULL, NULL, ''),
  ('closed_by_commit', 'closed this in ', 'sha', NULL, NULL, ''),
  ('closed_by_deletion', 'closed this by deleting "', 'branch', NULL, NULL, '"'),
  ('closed', 'closed this', 'reason', NULL, NULL, ''),
  ('merged', 'merged this into ', 'branch', ' as ', 'sha', ''),
  ('reopened', 'reopened this', NULL, NULL, NULL, ''),
  ('labeled', 'added the label "', 'label', NULL, NULL, '"'),
  ('unlabeled', 'removed the label "', 'label', NULL, NULL, '"'),
  ('assigned', 'assigned @', 'assignee', NULL, NULL, ''),
  ('unassigned', 'unassigned @', 'assignee', NULL, NULL, ''),
  ('pushed', 'pushed ', 'after', NULL, NULL, ''),
  ('force_pushed', 'force-pushed from ', 'before', ' to ', 'after', ''),
  ('base_changed', 'changed the base from "', 'old_branch', '" to "', 'branch', '"'),
  ('converted_to_draft', 'made this a draft', NULL, NULL, NULL, ''),
  ('ready_for_review', 'marked this ready for review', NULL, NULL, NULL, ''),
  ('review_dismissed', 'dismissed the review by @', 'reviewer', ': ', 'reason', ''),
  ('enqueued', 'added this to the merge queue', NULL, NULL, NULL, ''),
  ('ejected', 'ejected this. ', 'reason', NULL, NULL, ''),
  ('branch_deleted', 'deleted the branch "', 'branch', NULL, NULL, '"');

-- Text is cut as bytes, since SQLite's text functions stop at a NUL. A sentence of no known kind stops the upgrade.
WITH matched AS (
  SELECT notes.*, sentences.*,
         substr(CAST(text AS BLOB), length(opening) + 1, octet_length(text) - length(opening) - length(ending)) AS rest
  FROM issue_notes AS notes
  LEFT JOIN sentences ON sentences.rowid = (SELECT min(rowid) FROM sentences WHERE instr(text, opening) = 1)
), divided AS (
  SELECT *, instr(rest, CAST(middle AS BLOB)) AS middleAt FROM matched
), parsed AS (
  SELECT *, CAST(iif(middle IS NULL, rest, substr(rest, 1, middleAt - 1)) AS TEXT) AS first,
         CAST(substr(rest, middleAt + length(middle)) AS TEXT) AS second
  FROM divided
)
INSERT INTO timeline_entries (id, issueId, authorId, author, kind, fields, createdAt)
SELECT id, issueId,
       coalesce((SELECT id FROM accounts WHERE name = author AND accounts.createdAt <= parsed.createdAt), 0),
       author, kind,
       CASE
         WHEN field IS NULL THEN '{}'
         WHEN kind = 'closed' THEN json_object(field, iif(text = opening, 'completed', 'not_planned'))
         WHEN kind = 'closed_by_pull' THEN json_object(field, CAST(first AS INTEGER))
         WHEN kind = 'base_changed' THEN json_object(field, first, secondField, second, 'ended_approvals', 0)
         WHEN middle IS NULL THEN json_object(field, first)
         ELSE json_object(field, first, secondField, second)
       END,
       createdAt
FROM parsed;

DROP TABLE sentences;
DROP TABLE issue_notes;
