import { createSignInLink } from "../../src/accounts/sessions.ts";

let parser;

/** Most test files read no page, and loading happy-dom would be a third of their start. */
function newParser() {
  const { Window } = require("happy-dom");
  return new new Window({ settings: { disableCSSFileLoading: true, disableJavaScriptFileLoading: true } }).DOMParser();
}

/** A browser with no script: it follows links, keeps cookies and sends forms as they are written. */
export class Visitor {
  cookies = new Map();

  constructor(origin) {
    this.origin = origin;
  }

  static parse(html) {
    parser ??= newParser();
    return parser.parseFromString(html, "text/html");
  }

  static async as({ instance, account }) {
    const visitor = new Visitor(instance.url);
    if (account) await visitor.open(new URL(createSignInLink(instance.app, account)).pathname);
    return visitor;
  }

  /** Returns the page: its `status`, `path`, `headers`, `html`, `text` and `document`. */
  async open(address, init = {}) {
    const url = new URL(address, this.origin);
    const cookie = [...this.cookies].map((pair) => pair.join("=")).join("; ");
    const response = await fetch(url, { ...init, redirect: "manual", headers: { cookie, ...init.headers } });
    for (const { name, value } of response.headers.getSetCookie().map((line) => Bun.Cookie.parse(line))) {
      this.cookies.set(name, value);
    }
    const { status, headers } = response;
    if (headers.has("location")) return this.open(new URL(headers.get("location"), url));

    const html = await response.text();
    let document;
    this.page = {
      status,
      headers,
      html,
      path: url.pathname + url.search,
      get document() {
        document ??= Visitor.parse(html);
        return document;
      },
      get text() {
        return this.document.body.textContent;
      },
    };
    return this.page;
  }

  /** Presses the button with this text, after filling in the fields of its form. `within` is a selector. */
  press(label, fields = {}, within = "body") {
    const buttons = [...this.page.document.querySelectorAll(`${within} button`)];
    const button = buttons.find((candidate) => candidate.textContent.trim() === label);
    if (!button) throw new Error(`${this.page.path} has no button "${label}". It says: ${this.page.text}`);

    const form = button.closest("form");
    const body = new FormData();
    for (const control of form.querySelectorAll("[name]")) {
      const isLeftOut =
        control.tagName === "BUTTON" ? control !== button : /checkbox|radio/.test(control.type) && !control.checked;
      if (!isLeftOut) body.append(control.name, currentValue(control));
    }
    for (const [name, value] of Object.entries(fields)) {
      if (!form.querySelector(`[name="${name}"]`)) throw new Error(`the form has no field "${name}"`);
      body.set(name, value);
    }
    const action = form.getAttribute("action") ?? this.page.path;
    if (form.getAttribute("method") === "post") return this.open(action, { method: "POST", body });
    return this.open(`${action.split("?")[0]}?${new URLSearchParams(body)}`);
  }
}

function currentValue(control) {
  if (control.tagName !== "SELECT") return control.value;
  return (control.querySelector("option[selected]") ?? control.querySelector("option"))?.value ?? "";
}
