-- An entry stays in the parts in which it arrived, so that its bytes are written once.
CREATE TABLE cache_parts (
  cacheId INTEGER NOT NULL REFERENCES caches ON DELETE CASCADE,
  position INTEGER NOT NULL,
  sha256 TEXT NOT NULL REFERENCES blobs,
  size INTEGER NOT NULL,
  PRIMARY KEY (cacheId, position)
) STRICT, WITHOUT ROWID;
CREATE INDEX cache_parts_by_blob ON cache_parts (sha256);

INSERT INTO cache_parts SELECT id, 0, sha256, size FROM caches;
DROP INDEX caches_by_blob;
ALTER TABLE caches DROP COLUMN sha256;
