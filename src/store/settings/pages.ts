import * as v from "valibot";
import { Words, YesOrNo } from "../../common/fields.ts";

const Host = v.pipe(
  v.string(),
  v.toLowerCase(),
  v.regex(/^[a-z\d][a-z\d.-]*(:\d+)?$/, "must be a host name, like img.shields.io"),
);

export const PAGE_SETTINGS = {
  outside_images_in_files: v.optional(YesOrNo, true),
  image_hosts: v.optional(v.pipe(Words, v.array(Host)), []),
};
