// How many bytes of a commit are in each programming language, going by the endings of its files' names.
import { MIB } from "../common/sizes.ts";
import { gitExcerpt } from "./spawn.ts";

// Room for about 80,000 files.
const LARGEST_LISTING = 8 * MIB;

/** By the name that GitHub has for each. As there, prose and data do not count. */
const ENDINGS = {
  Assembly: "asm s",
  C: "c h",
  "C#": "cs",
  "C++": "cc cpp cxx hh hpp",
  Clojure: "clj cljc cljs",
  CSS: "css",
  Dart: "dart",
  Dockerfile: "dockerfile",
  Elixir: "ex exs",
  Erlang: "erl",
  "F#": "fs",
  Go: "go",
  Groovy: "groovy",
  Haskell: "hs",
  HCL: "hcl tf",
  HTML: "htm html",
  Java: "java",
  JavaScript: "cjs js jsx mjs",
  Julia: "jl",
  Kotlin: "kt kts",
  Lua: "lua",
  Makefile: "makefile mk",
  Nix: "nix",
  "Objective-C": "m",
  OCaml: "ml mli",
  Perl: "pl pm",
  PHP: "php",
  PowerShell: "ps1",
  Python: "py",
  R: "r",
  Ruby: "rb",
  Rust: "rs",
  Scala: "scala",
  SCSS: "scss",
  Shell: "bash sh zsh",
  Svelte: "svelte",
  Swift: "swift",
  TypeScript: "cts mts ts tsx",
  Vue: "vue",
  Zig: "zig",
};

const LANGUAGES = new Map(
  Object.entries(ENDINGS).flatMap(([language, endings]) =>
    endings.split(" ").map((ending) => [ending, language] as const),
  ),
);

const NOT_OWN_CODE = /(^|\/)(node_modules|vendor|third_party|dist)\/|\.min\.(js|css)$/;
const FILE_RECORD = /(?<=^|\0)100\d+ blob \w+ +(\d+)\t([^\0]+)\0/g;

/** The largest first. */
export async function measureLanguages(directory: string, commit: string): Promise<Record<string, number>> {
  // With -t folders are listed too, so that empty ones count towards the limit.
  const { bytes } = await gitExcerpt(
    directory,
    ["ls-tree", "-rtz", "--long", "--end-of-options", commit],
    LARGEST_LISTING,
  );
  const sizes = new Map<string, number>();
  for (const [, size, path = ""] of bytes.toString().matchAll(FILE_RECORD)) {
    const ending = path.slice(Math.max(path.lastIndexOf("."), path.lastIndexOf("/")) + 1);
    const language = LANGUAGES.get(ending.toLowerCase());
    if (language && !NOT_OWN_CODE.test(path)) sizes.set(language, (sizes.get(language) ?? 0) + Number(size));
  }
  return Object.fromEntries([...sizes].sort(([, one], [, other]) => other - one));
}
