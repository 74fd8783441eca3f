#!/bin/sh
# The `reviewos` command of an npm install. It becomes Bun, so signals and the exit status need no passing on.
package=$(dirname "$(dirname "$(realpath "$0")")")

folder=$package
while [ "$folder" != / ]; do
  # Bun's install script moves the program from the first of these places to the second.
  for bun in "$folder"/node_modules/@oven/bun-*/bin/bun "$folder/node_modules/bun/bin/bun.exe"; do
    # Plain Bun would obey the .env, bunfig.toml and tsconfig.json of whatever folder it is started in.
    "$bun" --version > /dev/null 2>&1 &&
      exec "$bun" --no-env-file --no-install --config=/dev/null --tsconfig-override="$package/tsconfig.json" \
        "$package/src/main.ts" "$@"
  done
  folder=$(dirname "$folder")
done

echo "reviewos: Bun is missing from $package. Install reviewos again, without --omit=optional." >&2
exit 1
