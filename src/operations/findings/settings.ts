import * as v from "valibot";
import { THRESHOLDS } from "../../common/severities.ts";
import { setThreshold, thresholdOf } from "../../results/findings/check.ts";
import { Nothing } from "../fields.ts";
import { repositoryOperation } from "../operation.ts";

const Settings = v.object({
  fail_on: v.pipe(v.picklist(THRESHOLDS), v.description("The least severity at which a new finding fails the check.")),
});

export const showFindingSettings = repositoryOperation({
  route: "GET /api/repos/findings/settings",
  summary: "Read at which severity a new finding fails a pull request's check",
  ability: "check:read",
  input: Nothing,
  output: Settings,
  read: ({ app, repository }) => ({ fail_on: thresholdOf(app.db, repository.id) }),
});

export const changeFindingSettings = repositoryOperation({
  route: "POST /api/repos/findings/settings",
  summary: "Choose at which severity a new finding fails a pull request's check. Open ones are judged again",
  ability: "repository:settings",
  audit: "finding_settings.changed",
  input: Settings,
  output: Settings,
  commit: ({ app, repository }, settings) => {
    setThreshold(app, repository.id, settings.fail_on);
    return settings;
  },
});
