#!/bin/sh
# Prints what a checkout has left in the folder $2, as lines of "> $1name=value". Commits are named by their subjects.
prefix=$1
export LC_ALL=C GIT_TERMINAL_PROMPT=0
say() {
  printf '> %s%s=%s\n' "$prefix" "$1" "$(tr '\n' ' ' | sed -E \
    -e "s#$GITHUB_WORKSPACE#WORKSPACE#g" -e "s#$RUNNER_TEMP#TEMP#g" -e "s#$GITHUB_SERVER_URL#SERVER#g" \
    -e 's#"[^"]*/probe/ssh"#SSH#g' -e 's/[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}/ID/g' -e 's/basic [^ ]+/basic TOKEN/g' -e 's/ +$//')"
}
# Whether git turns on its extensions for a moment on the way is of no consequence.
settings() { git config --local --list | grep -v '^core.repositoryformatversion' | sort; }

ls "$RUNNER_TEMP" | grep -E '^(git-credentials-)?[0-9a-f]{8}-' | sed -E 's/[0-9a-f-]{36}([._]|$)/ID\1/' | sort | say temp
cat ~/.gitconfig 2> /dev/null | say global
cd "$GITHUB_WORKSPACE/$2" 2> /dev/null && git rev-parse --quiet --verify HEAD > /dev/null 2>&1 || exit 0
settings | say config
git config --local --name-only --list | grep -E 'extraheader|^includeif|sshcommand' | sed 's/[.:].*//' | sort -u | say credentials
git submodule foreach --quiet --recursive \
  'echo "[$displaypath]"; git config --local --list | grep -v ^core.repositoryformatversion | sort' | say submoduleConfig
[ -z "$prefix" ] || exit 0

git log -1 --format=%s | sed 's/^Merge .*/merge/' | say commit
{ git symbolic-ref --quiet --short HEAD || echo detached; } | say head
git rev-parse --abbrev-ref '@{upstream}' 2> /dev/null | say upstream
git for-each-ref --format='%(refname)' | sed 's#^refs/##' | say refs
git for-each-ref --format='%(objectname)' | say objects
git describe 2> /dev/null | sed 's/-g[0-9a-f]*$//' | say describe
git rev-list --count HEAD | say commits
sort .git/shallow 2> /dev/null | say shallow
git rev-list --all --objects --missing=print | grep -c '^?' | sed 's/^[1-9].*/some/' | say missing
find . \( -name .git -o -name .github \) -prune -o ! -type d -print | sed 's#^./##' | grep -v '^\.git' | sort | say files
git status --porcelain | say status
git sparse-checkout list 2> /dev/null | say sparse
head -c 7 model.bin 2> /dev/null | say model
tr '\r' R 2> /dev/null < readme.txt | say readme
ls .git/hooks | grep -v sample | say hooks
git submodule foreach --quiet --recursive 'echo "$displaypath:$(git rev-list --count HEAD)"' | say submodules
{ git fsck --connectivity-only --no-dangling > /dev/null 2>&1 && echo yes || echo no; } | say isSound
{ git ls-remote origin > /dev/null 2>&1 && echo yes || echo no; } | say reachesOrigin
