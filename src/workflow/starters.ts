export type Starter = { title: string; text: string };

/** Each uses the tools that the runner already has, so it works unedited and with no actions host. */
function starter(title: string, commands: string[]): Starter {
  const head = `name: ${title}
on: [push, pull_request, workflow_dispatch]
jobs:
  test:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
`;
  return { title, text: head + commands.map((command) => `      - run: ${command}\n`).join("") };
}

/** Offered to a repository that has no workflow. */
export const STARTERS: Starter[] = [
  starter("Hello", ['echo "Hello from $GITHUB_SHA"']),
  starter("Node.js", ["npm install", "npm test"]),
  starter("Python", ["python3 -m unittest discover"]),
  starter("Go", ["go vet ./...", "go test ./..."]),
  starter("Rust", ["cargo build", "cargo test"]),
  starter("Make", ["make", "make test"]),
];
