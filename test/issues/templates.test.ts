import { afterAll, beforeAll, expect, test } from "bun:test";
import fc from "fast-check";
import { parseConfig, parseForm, parseMarkdownTemplate } from "../../src/forge/issues/templates/parse.ts";
import { Instance } from "../support/instance.ts";
import { Project } from "../support/project.ts";
import { holds, textOf } from "../support/properties.ts";

const BUG = `name: Bug report
description: Something is broken
title: "[Bug] "
labels: [bug]
assignees: acme, departed
body:
  - type: markdown
    attributes: { value: "**Thank you**" }
  - type: input
    id: version
    attributes: { label: Version, description: From the footer }
    validations: { required: true }
  - type: textarea
    id: logs
    attributes: { label: Logs, render: shell }
  - type: dropdown
    attributes: { label: Plan, options: [Free, 2], default: 0 }
  - type: dropdown
    id: browsers
    attributes: { label: Browsers, multiple: true, options: [Firefox, Safari] }
  - type: checkboxes
    id: terms
    attributes:
      label: Terms
      options: [{ label: I searched, required: true }, { label: I can help }]
`;

const FOLDER = ".github/ISSUE_TEMPLATE";

let instance, project, reader;
beforeAll(async () => {
  instance = await Instance.start();
  project = await Project.create(instance, {
    [`${FOLDER}/bug.yml`]: BUG,
    [`${FOLDER}/broken.yml`]: BUG.replace("required: true }", "requierd: true }"),
    [`${FOLDER}/idea.MD`]:
      "\uFEFF---\r\nname: Idea\r\nabout: Suggest it\r\nlabels: ''\r\nassignees:\r\n---\r\n\r\n## Why\r\n",
    [`${FOLDER}/config.yml`]:
      "blank_issues_enabled: false\ncontact_links:\n  - { name: Forum, url: 'https://example.com', about: Ask }",
  });
  reader = await project.withMember(instance.user("reader"), "read");
});
afterAll(() => instance.stop());

test("a reader is led to a form, fills it in, and the issue has its labels and GitHub's layout", async () => {
  const visitor = await reader.caller.browse();
  const { document, text } = await visitor.open(
    `${project.path}/issues/new?version=2.1&browsers=Safari&terms=I+searched`,
  );
  const links = [...document.querySelectorAll("main a.title")];
  expect(links.map((link) => link.textContent)).toEqual(["Bug report", "Idea", "Forum"]);
  expect(text).not.toContain("broken.yml");

  await visitor.open(links[0].getAttribute("href"));
  const refused = await visitor.press("Open the issue", { "answers.logs": "a\n```\nb" });
  expect(refused.document.querySelector(".field-error").textContent).toBe('"Terms" needs a tick beside "I searched".');
  await visitor.press("Open the issue", { "answers.terms[]": "I searched" });
  const { issue } = await project.get("/api/repos/issues/show", { number: 1 });
  expect(issue).toMatchObject({ title: "[Bug]", labels: [{ name: "bug" }], assignees: ["acme"] });
  expect(issue.body.split("\n\n")).toEqual([
    ...["### Version", "2.1", "### Logs", "````shell\na\n```\nb\n````", "### Plan", "Free", "### Browsers", "Safari"],
    ...["### Terms", "- [x] I searched\n- [ ] I can help"],
  ]);
});

test("an address fills in a template, and a writer is told what is broken", async () => {
  const visitor = await instance.admin.browse();
  await visitor.open(`${project.path}/issues/new?template=idea.md&title=Dark+mode&labels=ui`);
  const { path } = await visitor.press("Open the issue");
  const { issue } = await project.get("/api/repos/issues/show", { number: path.split("/").at(-1) });
  expect(issue).toMatchObject({ title: "Dark mode", body: "## Why\n", labels: [{ name: "ui" }] });
  for (const page of ["new/choose", "new?template=broken.yml"]) {
    expect((await visitor.open(`${project.path}/issues/${page}`)).text).toMatch(
      /broken.yml:12:20: "requierd".*Did you mean "required"/s,
    );
  }
});

test.each([
  [{ template: "bug" }, "422 answers.version: is required"],
  [{ template: "Bug report", answers: { verison: "1" } }, 'Did you mean "version"?'],
  [{ template: "bug", answers: { browsers: ["Lynx"] } }, 'has no option "Lynx"'],
  [{ template: "bug", body: "Text" }, "Send answers"],
  [{ template: "idea", answers: {} }, "only a form takes these"],
  [{ template: "bgu.yml" }, 'Did you mean "bug.yml"?'],
  [{ template: "idea", labels: [] }, "403"],
])("%j is refused", async (fields, message) => {
  await expect(reader.post("/api/repos/issues", { title: "No", ...fields })).rejects.toThrow(message);
});

test.each([
  ["name: Bug report\n", "", 1, '"name" is required Add "name:" here.'],
  ["type: input", "type: imput", 9, 'Did you mean "input"?'],
  ["id: logs", "id: version", 14, "two fields have the id"],
  ["id: logs", "id: my logs", 14, "may have only letters"],
  ["id: logs", "required: true", 14, "Check its indentation"],
  ["[Free, 2]", "[Free, Free]", 17, "twice"],
  ["[Free, 2]", "[]", 17, "must not be empty"],
  ["default: 0", "default: 2", 17, "Use 0 to 1."],
  ['"[Bug] "', "[Bug]", 3, "Put quotes around"],
  ["labels: [bug]", "\tlabels: [bug]", 4, "Indent with spaces."],
  ["labels: [bug]", "projects: [acme/1]", 4, "does nothing here"],
])("a form with %j as %j names line %i", (right, wrong, line, words) => {
  const [problem] = parseForm("bug.yml", BUG.replace(right, wrong)).problems;
  expect([problem.line, `${problem.message} ${problem.fix}`]).toEqual([line, expect.stringContaining(words)]);
});

test("front matter is optional, and its lines are the file's", () => {
  expect(parseMarkdownTemplate("plain.md", "Text").value).toMatchObject({ name: "plain", body: "Text" });
  expect(parseMarkdownTemplate("a.md", "---\nname: A\ntitle: [Bug]\n---\n").problems).toMatchObject([{ line: 3 }]);
});

test("a contact link cannot run script", () => {
  expect(parseConfig("contact_links: [{ name: A, url: 'javascript:alert(1)' }]").value).toBeUndefined();
});

test("a damaged file gives a template or a problem", () => {
  const damage = textOf(["\n", "  ", "- ", ": ", "[", "{", "}", "---\n", "~", "*a", "&a ", "__proto__", "1"], 4);
  holds(
    fc.property(fc.nat(BUG.length), fc.nat(30), damage, (start, length, inserted) => {
      const text = BUG.slice(0, start) + inserted + BUG.slice(start + length);
      for (const { value, problems } of [
        parseForm("a.yml", text),
        parseMarkdownTemplate("a.md", `---\n${text}---\n`),
      ]) {
        expect(value !== undefined || problems.length > 0).toBe(true);
      }
    }),
    100,
  );
});
