import * as v from "valibot";
import { Whole, Words, YesOrNo } from "../../common/fields.ts";
import { shaped } from "./shaped.ts";

const Origin = v.pipe(
  v.string(),
  v.regex(
    /^https?:\/\/[^/\s?#@]+\/?$/i,
    "must be like https://ci.example.com, with no path: actions/checkout drops one",
  ),
  v.url(),
  v.transform((url) => new URL(url).origin),
);

const Listen = v.pipe(
  v.string(),
  v.check(
    (listen) => /^\S+:\d{1,5}$/.test(listen) && URL.canParse(`http://${listen}`),
    "must be HOST:PORT, such as 127.0.0.1:3000",
  ),
);

const HostOrRange = v.pipe(
  v.string(),
  v.regex(
    /^([\w.-]+|[\da-f]*:[\da-f]*:[\da-f:.]*|[\d.]+\/(3[0-2]|[12]?\d)|[\da-f]*:[\da-f:]+\/(12[0-8]|1[01]\d|\d\d?))$/i,
    "must be a host name, an address or a range like 10.0.0.0/8, with no port",
  ),
);

export const NETWORK_SETTINGS = {
  listen: v.optional(Listen, "127.0.0.1:3000"),
  url: v.optional(Origin),
  tls_certificate: v.optional(v.string()),
  tls_key: v.optional(v.string()),
  ssh_listen: v.optional(Listen),
  ssh_url: shaped(/^ssh:\/\/[^/\s]+$/, "ssh://git@git.example.com"),
  behind_proxy: v.optional(YesOrNo, false),
  /** From one address. Zero is no limit. */
  requests_per_minute: v.optional(Whole, 6000),
  outbound_allow: v.optional(v.pipe(Words, v.array(HostOrRange)), []),
};
