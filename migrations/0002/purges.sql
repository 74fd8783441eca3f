-- A deleted repository keeps its row, under a name that nobody can use, until all that hangs from it has been removed.
ALTER TABLE repositories ADD COLUMN deletedAt INTEGER;
CREATE INDEX repositories_deleted ON repositories (deletedAt) WHERE deletedAt IS NOT NULL;

-- Without these, deleting a label or a repository reads every row of the table.
CREATE INDEX issue_labels_of_label ON issue_labels (labelId);
CREATE INDEX notifications_of_repository ON notifications (repositoryId);
