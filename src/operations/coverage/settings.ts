import * as v from "valibot";
import { Numeric } from "../../common/fields.ts";
import { coverageSettingsOf, saveCoverageSettings } from "../../coverage/settings.ts";
import { STAND_IN_CHOICES } from "../../protocol/messages.ts";
import { Nothing, omittable } from "../fields.ts";
import { type OutputOf, type RepositoryContext, repositoryOperation } from "../operation.ts";

const Percentage = v.pipe(Numeric, v.minValue(0), v.maxValue(100));
const Blank = v.pipe(
  v.literal(""),
  v.transform(() => null),
);
const Minimum = v.pipe(
  v.optional(v.union([v.null(), Blank, Percentage], "must be a percentage from 0 to 100, or empty for none")),
  v.description("A percentage, or null for none."),
);
const StandIn = v.picklist(STAND_IN_CHOICES);

const Settings = v.object({
  settings: v.object({
    minimum_patch: v.nullable(v.number()),
    minimum_project: v.nullable(v.number()),
    codecov_stand_in: StandIn,
  }),
});

export type CoverageSettingsSummary = OutputOf<typeof showCoverageSettings>["settings"];

function currentSettings({ app, repository }: RepositoryContext): v.InferOutput<typeof Settings> {
  const { minimumPatch, minimumProject, codecovStandIn } = coverageSettingsOf(app.db, repository.id);
  return {
    settings: { minimum_patch: minimumPatch, minimum_project: minimumProject, codecov_stand_in: codecovStandIn },
  };
}

export const showCoverageSettings = repositoryOperation({
  route: "GET /api/repos/coverage/settings",
  summary: "Read the minimums of coverage, and when the runner stands in for codecov/codecov-action",
  ability: "check:read",
  input: Nothing,
  output: Settings,
  read: currentSettings,
});

export const updateCoverageSettings = repositoryOperation({
  route: "POST /api/repos/coverage/settings",
  summary: "Change the settings of coverage. With a minimum, pull requests get a check named coverage",
  ability: "repository:settings",
  audit: "coverage.settings_changed",
  input: v.object({ minimum_patch: Minimum, minimum_project: Minimum, codecov_stand_in: omittable(StandIn) }),
  output: Settings,
  commit: (context, input) => {
    const before = coverageSettingsOf(context.app.db, context.repository.id);
    const {
      minimum_patch: minimumPatch = before.minimumPatch,
      minimum_project: minimumProject = before.minimumProject,
      codecov_stand_in: codecovStandIn = before.codecovStandIn,
    } = input;
    saveCoverageSettings(context.app, context.repository.id, { minimumPatch, minimumProject, codecovStandIn });
    return currentSettings(context);
  },
});
