import * as v from "valibot";

const BucketUrl = v.pipe(
  v.string(),
  v.regex(/^https?:\/\/[^/\s?#@]+\/[\w.-]+(\/[\w./-]*)?$/, "must be like https://s3.example.com/BUCKET/PREFIX"),
);

export const FLEET_SETTINGS = {
  runner_binaries: v.optional(v.string()),
  s3_url: v.optional(BucketUrl),
  s3_region: v.optional(v.string(), "us-east-1"),
  s3_access_key_id: v.optional(v.string()),
  s3_secret_access_key: v.optional(v.string()),
};
