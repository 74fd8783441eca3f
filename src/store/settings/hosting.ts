import * as v from "valibot";
import { Positive, Whole, Words, YesOrNo } from "../../common/fields.ts";
import { GIB } from "../../common/sizes.ts";

function shaped(pattern: RegExp, example: string): v.GenericSchema<string | undefined> {
  return v.optional(v.pipe(v.string(), v.regex(pattern, `must be like ${example}`)));
}

const HostOrRange = v.pipe(
  v.string(),
  v.regex(
    /^([\w.:-]+|[\d.]+\/(3[0-2]|[12]?\d)|[\da-f]*:[\da-f:]+\/(12[0-8]|1[01]\d|\d\d?))$/i,
    "must be a host name, an address or a range like 10.0.0.0/8",
  ),
);

export const HOSTING_SETTINGS = {
  ssh_listen: shaped(/^\S+:\d{1,5}$/, "0.0.0.0:2222"),
  ssh_url: shaped(/^ssh:\/\/[^/\s]+$/, "ssh://git@git.example.com"),
  lfs_object_bytes: v.optional(Positive, 5 * GIB),
  outbound_allow: v.optional(v.pipe(Words, v.array(HostOrRange)), []),
  behind_proxy: v.optional(YesOrNo, false),
  /** From one address. Zero is no limit. */
  requests_per_minute: v.optional(Whole, 6000),
  smtp_url: shaped(/^smtps?:\/\/\S+$/, "smtps://user:password@mail.example.com"),
  mail_from: v.optional(v.string()),
  sso_issuer: shaped(/^(https:\/\/\S+|http:\/\/(127\.0\.0\.1|localhost)([:/]\S*)?)$/, "https://id.example.com"),
  sso_client_id: v.optional(v.string()),
  sso_client_secret: v.optional(v.string()),
  sso_name: v.optional(v.string(), "single sign-on"),
  sso_creates_users: v.optional(YesOrNo, false),
};
