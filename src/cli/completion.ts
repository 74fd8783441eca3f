// Completion scripts, written from the commands as they are declared. They start no process when Tab is pressed.
import { Argument, type Command, Help } from "commander";

/** `path` is a command's place, such as `/ci/runs`, and `words` is what may follow it. */
type CommandWords = { path: string; words: { word: string; description: string }[] };

const SCRIPTS = { bash, zsh, fish };

const EXAMPLES = `
Examples:
  source <(reviewos completion bash)    # in ~/.bashrc
  source <(reviewos completion zsh)     # in ~/.zshrc, after compinit
  reviewos completion fish > ~/.config/fish/completions/reviewos.fish`;

export function define(program: Command): void {
  program
    .command("completion")
    .description("Print a script that completes commands and options in a shell")
    .addArgument(new Argument("<shell>").choices(Object.keys(SCRIPTS)))
    .addHelpText("after", EXAMPLES)
    .action((shell: keyof typeof SCRIPTS) => console.log(SCRIPTS[shell](placesUnder(program, ""))));
}

function placesUnder(command: Command, path: string): CommandWords[] {
  const help = new Help();
  const children = help.visibleCommands(command).filter((child) => child.name() !== "help");
  const words = [
    ...children.map((child) => ({ word: child.name(), description: child.description() })),
    ...help.visibleOptions(command).map(({ long = "", description }) => ({ word: long, description })),
  ];
  return [{ path, words }, ...children.flatMap((child) => placesUnder(child, `${path}/${child.name()}`))];
}

/** Sets `choices` from the words typed so far. Bash and zsh both read it. */
function choosing(places: CommandWords[], typed: string): string {
  const cases = places.map(({ path, words }) => {
    return `    "${path}") choices=(${words.map(({ word }) => word).join(" ")}) ;;`;
  });
  return `  local place="" word choices
  for word in ${typed}; do
    case "$place/$word" in ${places.map(({ path }) => `"${path}"`).join("|")}) place="$place/$word" ;; esac
  done
  case "$place" in
${cases.join("\n")}
  esac`;
}

function bash(places: CommandWords[]): string {
  return `_reviewos() {
${choosing(places, '"${COMP_WORDS[@]:1:COMP_CWORD-1}"')}
  [[ \${COMP_WORDS[COMP_CWORD]} == -* ]] || choices=(\${choices[@]##-*})
  COMPREPLY=($(compgen -W "\${choices[*]}" -- "\${COMP_WORDS[COMP_CWORD]}"))
}
complete -o default -F _reviewos reviewos`;
}

function zsh(places: CommandWords[]): string {
  return `_reviewos() {
${choosing(places, '"${(@)words[2,CURRENT-1]}"')}
  [[ $words[CURRENT] == -* ]] || choices=(\${choices:#-*})
  compadd -a choices || _files
}
compdef _reviewos reviewos`;
}

function fish(places: CommandWords[]): string {
  const lines = places.flatMap(({ path, words }) => {
    return words.map(({ word, description }) => {
      const offer = word.startsWith("--") ? `-l ${word.slice(2)}` : `-f -a ${word}`;
      return `complete -c reviewos -n '__reviewos_at "${path}"' ${offer} -d '${description.replace(/['\\]/g, "\\$&")}'`;
    });
  });
  return `function __reviewos_at
  set -l place ""
  for word in (commandline -opc)[2..]
    contains -- "$place/$word" ${places.map(({ path }) => path).join(" ")}; and set place "$place/$word"
  end
  test "$place" = "$argv[1]"
end
${lines.join("\n")}`;
}
