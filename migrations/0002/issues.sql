-- For the orders and filters of the list of issues and pull requests, and for an author's association.
CREATE INDEX issues_by_state_alone ON issues (repositoryId, state, number);
CREATE INDEX issues_by_update ON issues (repositoryId, updatedAt, number, kind);
CREATE INDEX issues_by_state_and_update ON issues (repositoryId, state, updatedAt, number, kind);
CREATE INDEX issues_by_author ON issues (repositoryId, authorId, kind);
CREATE INDEX pulls_by_head_commit ON pulls (headSha);
CREATE INDEX pulls_by_merge_commit ON pulls (mergeSha);
