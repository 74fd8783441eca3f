// The parts of SARIF 2.1.0 that are read. Tools often write null for what they leave out.
import * as v from "valibot";

const Text = v.nullish(v.string());
const Count = v.nullish(v.pipe(v.number(), v.safeInteger("must be a whole number")));
const Level = v.nullish(v.picklist(["error", "warning", "note", "none"]));
const Properties = v.nullish(v.record(v.string(), v.unknown()));
const Fingerprints = v.nullish(v.record(v.string(), v.string()));

function some<Schema extends v.GenericSchema>(
  schema: Schema,
): v.NullishSchema<v.ArraySchema<Schema, undefined>, () => never[]> {
  return v.nullish(v.array(schema), () => []);
}

const Message = v.object({ text: Text, markdown: Text, id: Text, arguments: some(v.string()) });
export type Message = v.InferOutput<typeof Message>;

const ArtifactLocation = v.object({ uri: Text, uriBaseId: Text, index: Count });
export type ArtifactLocation = v.InferOutput<typeof ArtifactLocation>;

const Region = v.object({
  startLine: Count,
  startColumn: Count,
  endLine: Count,
  endColumn: Count,
  charOffset: Count,
  charLength: Count,
  byteOffset: Count,
  byteLength: Count,
  snippet: v.nullish(v.object({ text: Text })),
});
export type Region = v.InferOutput<typeof Region>;

const Location = v.object({
  physicalLocation: v.nullish(v.object({ artifactLocation: v.nullish(ArtifactLocation), region: v.nullish(Region) })),
  message: v.nullish(Message),
});
export type Location = v.InferOutput<typeof Location>;

const Step = v.object({ location: v.nullish(Location), index: Count });

const Replacement = v.object({
  deletedRegion: Region,
  insertedContent: v.nullish(v.object({ text: Text, binary: Text })),
});
export type Replacement = v.InferOutput<typeof Replacement>;

export const Result = v.object({
  ruleId: Text,
  ruleIndex: Count,
  rule: v.nullish(v.object({ id: Text, index: Count, toolComponent: v.nullish(v.object({ index: Count })) })),
  kind: Text,
  level: Level,
  message: Message,
  baselineState: Text,
  locations: some(Location),
  fingerprints: Fingerprints,
  partialFingerprints: Fingerprints,
  codeFlows: some(v.object({ threadFlows: some(v.object({ locations: some(Step) })) })),
  suppressions: some(v.object({ status: Text })),
  fixes: some(
    v.object({
      description: v.nullish(Message),
      artifactChanges: some(v.object({ artifactLocation: ArtifactLocation, replacements: some(Replacement) })),
    }),
  ),
  properties: Properties,
});
export type Result = v.InferOutput<typeof Result>;

const Messages = v.nullish(v.record(v.string(), Message));

const Rule = v.object({
  id: v.string(),
  shortDescription: v.nullish(Message),
  fullDescription: v.nullish(Message),
  help: v.nullish(Message),
  helpUri: Text,
  messageStrings: Messages,
  defaultConfiguration: v.nullish(v.object({ level: Level })),
  properties: Properties,
});
export type Rule = v.InferOutput<typeof Rule>;

const Notifications = some(v.object({ level: Level, message: v.nullish(Message) }));

const Run = v.object({
  tool: v.object({
    driver: v.object({
      name: v.pipe(v.string(), v.trim(), v.nonEmpty(), v.maxLength(255)),
      version: Text,
      semanticVersion: Text,
      guid: Text,
      rules: some(Rule),
      globalMessageStrings: Messages,
    }),
    extensions: some(v.object({ rules: some(Rule) })),
  }),
  automationDetails: v.nullish(v.object({ id: Text })),
  invocations: some(
    v.object({
      executionSuccessful: v.nullish(v.boolean()),
      toolExecutionNotifications: Notifications,
      toolConfigurationNotifications: Notifications,
    }),
  ),
  originalUriBaseIds: v.nullish(v.record(v.string(), ArtifactLocation)),
  artifacts: some(v.object({ location: v.nullish(ArtifactLocation) })),
  threadFlowLocations: some(Step),
  columnKind: Text,
  /** As the outline has them. */
  results: v.nullish(v.array(v.number())),
});
export type Run = v.InferOutput<typeof Run>;

export const Log = v.object({ version: v.literal("2.1.0"), runs: v.nullish(v.array(Run)) });
