import { sign } from "node:crypto";
import { Caller } from "./caller.ts";

/** An app as the holder of its private key uses it. */
export class TestApp {
  /** Made, given a key and installed by the repository's caller. `fields` are those of POST /api/apps. */
  static async installedOn({ caller, owner, name: repo, instance }, fields = {}) {
    const { app } = await caller.post("/api/apps", { owner, name: instance.uniqueName("app"), ...fields });
    const address = { owner, app: app.name };
    const { id: keyId, private_key: privateKey } = await caller.post("/api/apps/keys", address);
    const { installation } = await caller.post("/api/installations", { ...address, repositories: [repo] });
    return Object.assign(new TestApp(), app, { instance, address, keyId, privateKey, installation: installation.id });
  }

  jwt(claims = {}, privateKey = this.privateKey) {
    const now = Math.floor(this.instance.app.now() / 1000);
    const parts = [{ alg: "RS256" }, { iss: this.client_id, iat: now - 30, exp: now + 570, ...claims }];
    const text = parts.map((part) => Buffer.from(JSON.stringify(part)).toString("base64url")).join(".");
    return `${text}.${sign("sha256", Buffer.from(text), privateKey).toString("base64url")}`;
  }

  /** A caller that sends a JWT. */
  signed(claims, privateKey) {
    return new Caller(this.instance, undefined, this.jwt(claims, privateKey));
  }

  /** A caller that sends a new token of the installation. */
  async token(fields = {}) {
    const { token } = await this.signed().post("/api/app/tokens", { installation: this.installation, ...fields });
    return new Caller(this.instance, { name: this.bot }, token);
  }
}
