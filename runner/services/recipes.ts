// How to start a private server from installed binaries, set up as its official image would be.
import { existsSync, readdirSync } from "node:fs";
import { delimiter } from "node:path";
import type { ContainerDefinition } from "../containers/definition.ts";
import { splitWords } from "../containers/options.ts";
import type { Variables } from "../machine/machine.ts";
import { shellQuote, systemPath } from "../machine/programs.ts";
import { accessOf } from "./kinds.ts";

export type Recipe = {
  /** The server's program, under each of its names. */
  programs: string[];
  /** For bash, in an empty folder, with $SERVER and $PORT set. It ends by becoming the server. */
  script: string;
  /** Passed as variables, so that no password is on a command line. */
  variables: (definition: ContainerDefinition) => Variables;
  /** Succeeds once the server is ready. */
  probe: string;
};

const PORT_IS_OPEN = "exec 3<> /dev/tcp/127.0.0.1/$PORT";

/** A service's `command` may begin with the server's name. */
function ownFlags({ command }: ContainerDefinition): string {
  return (command[0]?.startsWith("-") ? command : command.slice(1)).map(shellQuote).join(" ");
}

const POSTGRES: Recipe = {
  programs: ["postgres"],
  script: `
    bin=$(dirname "$(readlink -f "$SERVER")")
    printf '%s\\n' "\${PASSWORD:-unused}" > password
    eval "set -- $INITDB_FLAGS"
    "$bin/initdb" --pgdata=data --username="$ROLE" --pwfile=password --auth="$METHOD" \\
      --encoding=UTF8 --no-locale --no-sync "$@" > /dev/null
    [ -z "$SET_UP" ] || "$SERVER" --single -D data -F -c exit_on_error=on postgres <<< "$SET_UP" > /dev/null
    eval "set -- $FLAGS"
    exec "$SERVER" -D data -F -h 127.0.0.1 -k "" "$@" -p "$PORT"`,
  variables(definition) {
    const { user = "", password = "", database = "" } = accessOf(definition);
    const { POSTGRES_HOST_AUTH_METHOD: method, POSTGRES_INITDB_ARGS: initdb = "" } = definition.env;
    return {
      ROLE: user,
      PASSWORD: password,
      METHOD: method || (password ? "scram-sha-256" : "trust"),
      SET_UP: database === "postgres" ? "" : `CREATE DATABASE "${database.replaceAll('"', '""')}"`,
      INITDB_FLAGS: splitWords(initdb).map(shellQuote).join(" "),
      FLAGS: ownFlags(definition),
    };
  },
  probe: '"$(dirname "$(readlink -f "$SERVER")")/pg_isready" -q -h 127.0.0.1 -p "$PORT" -U "$ROLE" -d postgres',
};

const REDIS: Recipe = {
  programs: ["redis-server", "valkey-server"],
  script: `
    eval "set -- $FLAGS"
    exec "$SERVER" --save "" "$@" --bind 127.0.0.1 --port "$PORT"`,
  variables: (definition) => ({ FLAGS: ownFlags(definition) }),
  probe: PORT_IS_OPEN,
};

const MYSQL: Recipe = {
  programs: ["mariadbd", "mysqld"],
  script: `
    own=(--no-defaults --datadir="$PWD/data" --tmpdir="$PWD")
    if "$SERVER" --version | grep -q MariaDB; then
      mariadb-install-db "\${own[@]}" --auth-root-authentication-method=normal --skip-test-db --force > install.log 2>&1 ||
        { cat install.log; exit 1; }
    else
      "$SERVER" "\${own[@]}" --initialize-insecure
    fi
    printf '%s\\n' "$SET_UP" > set-up.sql
    eval "set -- $FLAGS"
    exec "$SERVER" "\${own[@]}" --socket="$PWD/socket" --pid-file="$PWD/pid" --init-file="$PWD/set-up.sql" \\
      "$@" --bind-address=127.0.0.1 --port="$PORT"`,
  variables: (definition) => ({ SET_UP: mysqlSetUp(definition).join(";\n"), FLAGS: ownFlags(definition) }),
  // It opens its port before the set-up has run, but greets nobody until afterwards.
  probe: `${PORT_IS_OPEN} && read -r -t 5 -n 1 <&3`,
};

function mysqlSetUp(definition: ContainerDefinition): string[] {
  const { user = "root", password = "", database } = accessOf(definition);
  const text = (value: string): string => `'${value.replace(/[\\']/g, "\\$&").replaceAll("\n", "\\n")}'`;
  const name = database && `\`${database.replaceAll("`", "``")}\``;
  const root = `IDENTIFIED BY ${text(definition.env.MARIADB_ROOT_PASSWORD || definition.env.MYSQL_ROOT_PASSWORD || "")}`;
  const account = `${text(user)}@'%'`;
  return [
    "DELETE FROM mysql.user WHERE user = 'root' AND host <> 'localhost'",
    "FLUSH PRIVILEGES",
    `ALTER USER root@localhost ${root}`,
    `CREATE USER root@'%' ${root}`,
    "GRANT ALL ON *.* TO root@'%' WITH GRANT OPTION",
    ...(name ? [`CREATE DATABASE IF NOT EXISTS ${name}`] : []),
    ...(user === "root" ? [] : [`CREATE USER ${account} IDENTIFIED BY ${text(password)}`]),
    ...(user !== "root" && name ? [`GRANT ALL ON ${name}.* TO ${account}`] : []),
    "",
  ];
}

const RECIPES: Record<string, Recipe> = {
  postgres: POSTGRES,
  redis: REDIS,
  valkey: REDIS,
  mysql: MYSQL,
  mariadb: MYSQL,
};

export type Installed = { recipe: Recipe; server: string };

/** Debian keeps each version of PostgreSQL off the PATH. The one that the image's tag asks for comes first. */
export function findInstalled(name: string, version = ""): Installed | undefined {
  const recipe = Object.hasOwn(RECIPES, name) ? RECIPES[name] : undefined;
  const versions = existsSync("/usr/lib/postgresql") ? readdirSync("/usr/lib/postgresql") : [];
  const folders = versions.sort((a, b) => Number(b) - Number(a)).map((each) => `/usr/lib/postgresql/${each}/bin`);
  const PATH = [...folders.filter((folder) => folder.includes(`/${version}/`)), systemPath(), ...folders].join(
    delimiter,
  );
  const server = recipe?.programs.map((program) => Bun.which(program, { PATH })).find(Boolean);
  return recipe && server ? { recipe, server } : undefined;
}
