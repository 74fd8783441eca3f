#!/bin/sh
# Refuses a push that takes the repository over its quota, or that holds a commit, tag or tree of 10 MB or more. Git reads each of
# those whole, whenever it is shown.

# A push that only deletes brings no objects.
[ -n "$GIT_QUARANTINE_PATH" ] || exit 0
# Without the repository's own objects, only those of the push are listed.
unset GIT_ALTERNATE_OBJECT_DIRECTORIES

list() { git cat-file --batch-all-objects --unordered --batch-check; }

if [ -n "$QUOTA_KIB" ]; then
  # This push is in there too, and so is any other that is under way.
  set -- $(du -sk objects 2> /dev/null)
  if [ "$1" -gt "$QUOTA_KIB" ] && list | read -r _; then
    echo "$QUOTA_REFUSAL"
    exit 1
  fi
fi

list |
  grep -E ' (commit|tag|tree) [0-9]{8,}$' |
  {
    read -r sha type size || exit 0
    echo "The $type $sha has $size bytes. The limit is 10 MB for a commit, a tag or one folder's list of files."
    exit 1
  }
