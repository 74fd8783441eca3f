-- Why a comment is folded away, such as "outdated". Null for one that is shown.
ALTER TABLE comments ADD COLUMN hiddenAs TEXT;
