import { createToken } from "../../src/accounts/tokens.ts";
import { Repository } from "./repository.ts";
import { Visitor } from "./visitor.ts";

/** Somebody who uses the API: a user with a token, or nobody. */
export class Caller {
  constructor(instance, account, token) {
    Object.assign(this, { instance, account, token, name: account?.name });
  }

  /** The same user with a narrower token, such as `{ scopes: { contents: "read" } }`. */
  withToken(options) {
    return new Caller(
      this.instance,
      this.account,
      createToken(this.instance.app, this.account, { name: "narrow", ...options }),
    );
  }

  request(method, path, fields = {}) {
    const headers = this.token ? { authorization: `Bearer ${this.token}` } : {};
    const url = this.instance.url + path;
    if (method !== "GET") return fetch(url, { method, headers, body: JSON.stringify(fields) });
    const given = Object.entries(fields).filter(([, value]) => value !== undefined);
    return fetch(given.length > 0 ? `${url}?${new URLSearchParams(given)}` : url, { headers });
  }

  /** Returns the JSON, or the text if it is not JSON. A refusal throws "404 The message". */
  async send(method, path, fields) {
    const response = await this.request(method, path, fields);
    const body = response.headers.get("content-type")?.includes("json") ? await response.json() : await response.text();
    if (!response.ok) throw new Error(`${response.status} ${body.error?.message ?? body.message ?? body}`);
    return body;
  }

  get(path, fields) {
    return this.send("GET", path, fields);
  }

  post(path, fields) {
    return this.send("POST", path, fields);
  }

  /** A new repository whose main branch holds one commit, with a README. */
  async repository({ name = this.instance.uniqueName("repo"), owner = this.name, isPrivate = true } = {}) {
    await this.post("/api/repos", { owner, repo: name, private: isPrivate });
    return Repository.withFirstCommit(this, owner, name);
  }

  /** A browser without script, signed in as this user. */
  browse() {
    return Visitor.as(this);
  }
}
