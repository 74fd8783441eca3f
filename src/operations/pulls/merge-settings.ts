import * as v from "valibot";
import { Nothing } from "../fields.ts";
import { repositoryOperation } from "../operation.ts";
import { MergeSettings, OneSettings, saveMergeSettings, settingsOf } from "./merge-settings-shapes.ts";

export const showMergeSettings = repositoryOperation({
  route: "GET /api/repos/merge-settings",
  summary: "Read which merge methods are allowed, and whether merged branches are deleted",
  ability: "repository:read",
  input: Nothing,
  output: OneSettings,
  read: ({ repository }) => ({ settings: settingsOf(repository) }),
});

export const updateMergeSettings = repositoryOperation({
  route: "POST /api/repos/merge-settings",
  summary: "Change which merge methods are allowed, or whether merged branches are deleted",
  ability: "repository:settings",
  audit: "merge_settings.updated",
  input: v.partial(MergeSettings),
  output: OneSettings,
  commit: ({ app, repository }, changes) => ({ settings: saveMergeSettings(app, repository, changes) }),
});
