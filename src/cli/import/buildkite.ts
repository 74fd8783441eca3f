import { parse } from "node:path";
import { refuse } from "../../common/refusal.ts";
import { count } from "../../common/words.ts";
import { FATES } from "../../imports/buildkite/draft.ts";
import { type Section, type Translation, translatePipeline } from "../../imports/buildkite/translate.ts";
import type { Action, Options } from "../client/commands.ts";
import { harmless } from "../terminal.ts";

type PipelineOptions = Options & { out?: string; force?: boolean };

export const importPipeline: Action<undefined> = async (_client, options, file = "") => {
  const { out, force, json } = options as PipelineOptions;
  const translation = translatePipeline(file, await Bun.file(file).text(), parse(out ?? file).name);
  const report = harmless(describe(file, translation));
  if (!out) {
    if (!json) console.error(`${report}\n`);
    return { data: translation, text: translation.workflow.trimEnd() };
  }

  const present = await Bun.file(out)
    .text()
    .catch(() => "");
  if (present && present !== translation.workflow && !force) {
    refuse("conflict", `${out} exists, and may have been edited. To replace it, add --force.`);
  }
  await Bun.write(out, translation.workflow);
  return { data: translation, text: `${report}\nWrote ${out}.` };
};

function describe(file: string, { sections, plugins }: Translation): string {
  const entries = sections.flatMap(({ attributes }) => attributes);
  const totals = FATES.map((fate) => `${entries.filter((entry) => entry.fate === fate).length} ${fate}`);
  const jobs = count(sections.filter(({ job }) => job).length, "job");
  return [
    ...sections.filter(({ job, attributes }) => job || attributes.length > 0).map((one) => describeSection(file, one)),
    ...(plugins.length > 0 ? [`Plugins to replace:\n${plugins.map((name) => `  ${name}\n`).join("")}`] : []),
    `${jobs}. Attributes: ${totals.join(", ")}.`,
    'Buildkite keeps triggers and schedules outside the pipeline, so check the workflow\'s "on".',
  ].join("\n");
}

function describeSection(file: string, { kind, line, job, label, attributes }: Section): string {
  const words = [kind, label && `"${label}"`, job && `is the job ${job}`].filter(Boolean);
  const heading = `${file}:${line}: ${words.join(" ")}`;
  const translated = attributes.filter(({ fate }) => fate === "translated").map(({ attribute }) => attribute);
  const others = attributes.filter(({ fate }) => fate !== "translated");
  const lines = [
    ...(translated.length > 0 ? [`translated: ${translated.join(", ")}`] : []),
    ...others.map(({ attribute, fate, note }) => `${fate}: ${attribute}. ${note}`),
  ];
  return `${heading}\n${lines.map((text) => `  ${text}\n`).join("")}`;
}
