/** The home of the user on GitHub's machines. Caches are keyed by paths under it, so it must not vary. */
export const GITHUB_HOME = "/home/runner";
