-- A row for each issue or pull request, under its id. src/forge/issues/search/words.ts folds the text first.
CREATE VIRTUAL TABLE issue_words USING fts5(
  title, body, comments, number, content = '', contentless_delete = 1, tokenize = 'porter ascii'
);
-- SQLite's own merging comes in long bursts, in whichever write sets it off. `updateIndex` does it in small steps instead.
INSERT INTO issue_words (issue_words, rank) VALUES ('automerge', 0), ('crisismerge', 200);

CREATE TABLE issue_mentions (
  issueId INTEGER NOT NULL REFERENCES issues ON DELETE CASCADE,
  name TEXT NOT NULL COLLATE NOCASE,
  PRIMARY KEY (issueId, name)
) STRICT, WITHOUT ROWID;
CREATE INDEX issue_mentions_by_name ON issue_mentions (name);

-- What the two tables above have yet to catch up with. A review of many comments is then indexed once, and not for each.
CREATE TABLE unindexed_issues (issueId INTEGER PRIMARY KEY) STRICT;
INSERT INTO unindexed_issues SELECT id FROM issues;

CREATE TRIGGER index_new_issue AFTER INSERT ON issues BEGIN
  INSERT INTO unindexed_issues VALUES (NEW.id) ON CONFLICT DO NOTHING;
END;
CREATE TRIGGER index_edited_issue AFTER UPDATE OF title, body ON issues BEGIN
  INSERT INTO unindexed_issues VALUES (NEW.id) ON CONFLICT DO NOTHING;
END;
CREATE TRIGGER index_deleted_issue AFTER DELETE ON issues BEGIN
  INSERT INTO unindexed_issues VALUES (OLD.id) ON CONFLICT DO NOTHING;
END;
CREATE TRIGGER index_new_comment AFTER INSERT ON comments BEGIN
  INSERT INTO unindexed_issues VALUES (NEW.issueId) ON CONFLICT DO NOTHING;
END;
CREATE TRIGGER index_edited_comment AFTER UPDATE OF body ON comments BEGIN
  INSERT INTO unindexed_issues VALUES (NEW.issueId) ON CONFLICT DO NOTHING;
END;
CREATE TRIGGER index_deleted_comment AFTER DELETE ON comments BEGIN
  INSERT INTO unindexed_issues VALUES (OLD.issueId) ON CONFLICT DO NOTHING;
END;
CREATE TRIGGER index_new_review AFTER INSERT ON reviews BEGIN
  INSERT INTO unindexed_issues VALUES (NEW.issueId) ON CONFLICT DO NOTHING;
END;
CREATE TRIGGER index_edited_review AFTER UPDATE OF body ON reviews BEGIN
  INSERT INTO unindexed_issues VALUES (NEW.issueId) ON CONFLICT DO NOTHING;
END;

-- Each holds every column that a qualifier tests, so that a search reads no row with a body in it.
CREATE INDEX issues_to_search_in_repository ON issues (
  repositoryId, number DESC, kind, state, createdAt, updatedAt, commentCount, closedAt, milestoneId, isLocked, stateReason, author
);
CREATE INDEX issues_to_search_everywhere ON issues (
  createdAt DESC, id DESC, repositoryId, kind, state, updatedAt, commentCount, closedAt, milestoneId, isLocked, stateReason, author
);
CREATE INDEX issue_assignees_by_user ON issue_assignees (userId);
CREATE INDEX comments_by_author ON comments (author COLLATE NOCASE, issueId);
CREATE INDEX reviews_by_author ON reviews (author COLLATE NOCASE, issueId);
