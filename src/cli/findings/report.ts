// `reviewos findings report`. All the files go in one upload, which is recorded whole or not at all.

import { relative } from "node:path";
import { arrayBuffer } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import { createGzip } from "node:zlib";
import { describeCounts } from "../../common/finding-counts.ts";
import { refuse } from "../../common/refusal.ts";
import { isAtLeast, type Threshold } from "../../common/severities.ts";
import { MIB } from "../../common/sizes.ts";
import { count, shortSha } from "../../common/words.ts";
import { findWorkingTree } from "../../git/snapshot.ts";
import type { SarifReceipt } from "../../operations/findings/receipts.ts";
import { FILE_SEPARATOR, LARGEST_SARIF_BYTES, LARGEST_UPLOAD_BYTES } from "../../results/findings/limits.ts";
import type { Connection } from "../api-client.ts";
import { type Subject, sendReport } from "../client/destination.ts";
import { type JsonOption, print } from "../output.ts";
import { expandPattern } from "../scan-files.ts";
import { harmless } from "../terminal.ts";

type Options = Connection & Subject & JsonOption & { category?: string; failOn?: Threshold; allowOtherPaths?: boolean };

const LONGEST_NAMES = 4000;

export async function reportFindings(patterns: string[], options: Options): Promise<void> {
  const paths = [...new Set(patterns.flatMap(findSarif))];
  const files = paths.map((path) => Bun.file(path));
  if (files.reduce((sum, { size }) => sum + size, 0) > LARGEST_SARIF_BYTES) {
    refuse("too_large", `The reports are over the limit of ${LARGEST_SARIF_BYTES / MIB} MiB. Send them in parts.`);
  }
  const { root, history } = await findWorkingTree(".");
  const names = paths.join("\n");
  const fields = {
    sha: history?.head?.commit,
    ...(history && { root, folder: relative(root, process.cwd()) }),
    names: names.length > LONGEST_NAMES ? paths.map((_, index) => `File ${index + 1}`).join("\n") : names,
    category: options.category,
    allow_other_paths: options.allowOtherPaths,
  };
  const body = new Blob([await pipeline(joined(files), createGzip({ level: 1 }), arrayBuffer)]);
  if (body.size > LARGEST_UPLOAD_BYTES) {
    refuse(
      "too_large",
      `The reports are over the limit of ${LARGEST_UPLOAD_BYTES / MIB} MiB, gzipped. Send them in parts.`,
    );
  }
  const receipt = await sendReport<SarifReceipt>(options, "findings/report", fields, body);

  const { worst } = receipt;
  const fails = worst && options.failOn && isAtLeast(worst, options.failOn);
  const verdict = fails && `The worst is of severity ${worst}, and --fail-on is ${options.failOn}.`;
  print({ data: receipt, text: harmless([...describe(receipt), verdict].filter(Boolean).join("\n")) }, options);
  if (fails) process.exitCode = 1;
}

async function* joined(files: Blob[]): AsyncGenerator<Uint8Array<ArrayBuffer>> {
  for (const [index, file] of files.entries()) {
    if (index > 0) yield Buffer.from(FILE_SEPARATOR);
    yield* file.stream();
  }
}

function findSarif(pattern: string): string[] {
  const paths = expandPattern(pattern, "**/*.{sarif,sarif.json}").sort();
  return paths.length > 0
    ? paths
    : refuse("invalid", `No report was found at ${pattern}. Have the scanner write SARIF there.`);
}

function describe({ analyses, counts, warnings }: SarifReceipt): string[] {
  const scans = analyses.map(({ tool, results, suppressed, sha }) => {
    const besides = suppressed > 0 ? `, and ${suppressed} suppressed` : "";
    return `${tool}: ${count(results, "finding")} in ${shortSha(sha)}${besides}.`;
  });
  return [...scans, ...(counts ? [`Pull request #${analyses[0]?.pull}: ${describeCounts(counts)}.`] : []), ...warnings];
}
