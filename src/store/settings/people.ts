import * as v from "valibot";
import { YesOrNo } from "../../common/fields.ts";
import { shaped } from "./shaped.ts";

export const PEOPLE_SETTINGS = {
  smtp_url: shaped(/^smtps?:\/\/\S+$/, "smtps://user:password@mail.example.com"),
  mail_from: v.optional(v.string()),
  sso_issuer: shaped(/^(https:\/\/\S+|http:\/\/(127\.0\.0\.1|localhost)([:/]\S*)?)$/, "https://id.example.com"),
  sso_client_id: v.optional(v.string()),
  sso_client_secret: v.optional(v.string()),
  sso_name: v.optional(v.string(), "single sign-on"),
  sso_creates_users: v.optional(YesOrNo, false),
};
