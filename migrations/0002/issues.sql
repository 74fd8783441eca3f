-- For the orders and filters of the list of issues and pull requests, and for an author's association.
CREATE INDEX issues_by_state_alone ON issues (repositoryId, state, number);
CREATE INDEX issues_by_update ON issues (repositoryId, updatedAt, number, kind);
CREATE INDEX issues_by_state_and_update ON issues (repositoryId, state, updatedAt, number, kind);
CREATE INDEX issues_by_author ON issues (repositoryId, authorId, kind);
CREATE INDEX pulls_by_head_commit ON pulls (headSha);
CREATE INDEX pulls_by_merge_commit ON pulls (mergeSha);

-- Kept only so that an index can order the list by it.
ALTER TABLE issues ADD COLUMN commentCount INTEGER NOT NULL DEFAULT 0;
UPDATE issues SET commentCount = (SELECT count(*) FROM comments WHERE issueId = issues.id);
CREATE INDEX issues_by_state_and_comments ON issues (repositoryId, state, commentCount, number, kind);
CREATE TRIGGER count_comment AFTER INSERT ON comments BEGIN
  UPDATE issues SET commentCount = commentCount + 1 WHERE id = NEW.issueId;
END;
CREATE TRIGGER discount_comment AFTER DELETE ON comments BEGIN
  UPDATE issues SET commentCount = commentCount - 1 WHERE id = OLD.issueId;
END;

ALTER TABLE issues ADD COLUMN isLocked INTEGER NOT NULL DEFAULT 0;
ALTER TABLE issues ADD COLUMN lockReason TEXT;

-- Why a comment is folded away, such as "outdated". Null for one that is shown.
ALTER TABLE comments ADD COLUMN hiddenAs TEXT;

-- For searching by label, and for deleting one.
CREATE INDEX issue_labels_by_label ON issue_labels (labelId);
