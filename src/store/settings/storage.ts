import * as v from "valibot";
import { Positive, Whole } from "../../common/fields.ts";
import { GIB, MIB } from "../../common/sizes.ts";
import { shaped } from "./shaped.ts";

const BUCKET = {
  s3_url: shaped(/^https?:\/\/[^/\s?#@]+\/[\w.-]+(\/[\w./-]*)?$/, "https://s3.example.com/BUCKET/PREFIX"),
  s3_region: v.optional(v.string(), "us-east-1"),
  s3_access_key_id: v.optional(v.string()),
  s3_secret_access_key: v.optional(v.string()),
};

const SIZES = {
  log_bytes_per_job: v.optional(Positive, 256 * MIB),
  artifact_bytes: v.optional(Positive, 10 * GIB),
  cache_bytes_per_repository: v.optional(Positive, 10 * GIB),
  repository_bytes: v.optional(Whole, 20 * GIB),
  lfs_object_bytes: v.optional(Positive, 5 * GIB),
  release_asset_bytes: v.optional(Positive, 2 * GIB),
  attachment_bytes: v.optional(Positive, 25 * MIB),
};

/** Where zero is allowed, it keeps everything. */
const RETENTION = {
  run_retention_days: v.optional(Whole, 400),
  log_retention_days: v.optional(Whole, 90),
  test_retention_days: v.optional(Whole, 90),
  coverage_retention_days: v.optional(Whole, 90),
  finding_retention_days: v.optional(Whole, 90),
  artifact_retention_days: v.optional(v.pipe(Positive, v.maxValue(36_500)), 90),
  delivery_retention_days: v.optional(Positive, 30),
  cache_idle_days: v.optional(Positive, 7),
};

export const STORAGE_SETTINGS = { ...BUCKET, ...SIZES, ...RETENTION };
