import { expect, test } from "bun:test";
import { ParsedReport } from "../../src/coverage/formats/reading.ts";
import { mapPaths } from "../../src/coverage/paths.ts";
import { KnownPaths } from "../../src/forge/reported-paths.ts";

const KNOWN = new KnownPaths([
  ...["index.js", "utils.py", "main.go", "lib/a.js", "cmd/shop/main.go", "cart/cart.go", "src/shop/stock.py"],
  ...["web/src/index.js", "admin/src/index.js", "web/src/only.js", "worker/main.go", "worker/price/price.go"],
  ...["billing/src/com/x/A.java", "orders/src/com/x/A.java", "orders/src/com/x/B.java"],
]);

test.each([
  ["as they are", {}, { "lib/a.js": "lib/a.js", "./index.js": "index.js" }],
  ["from another machine", {}, { "/ci/w/lib/a.js": "lib/a.js", "/ci/w/index.js": "index.js" }],
  ["from Windows", {}, { "D:\\a\\shop\\lib\\a.js": "lib/a.js", "lib\\a.js": "lib/a.js" }],
  ["as addresses", {}, { "file:///ci/lib/a.js": "lib/a.js" }],
  [
    "from the package that the report is in",
    { file: "web/coverage/lcov.info" },
    { "src/index.js": "web/src/index.js" },
  ],
  ["from the working folder", { file: "../tmp/lcov.info", folder: "admin" }, { "src/index.js": "admin/src/index.js" }],
  ["upwards", { file: "web/lcov.info" }, { "../lib/a.js": "lib/a.js" }],
  ["that end one file, or two", {}, { "src/only.js": "web/src/only.js", "src/index.js": undefined }],
  ["under Cobertura's source", { roots: ["/ci/admin"] }, { "src/index.js": "admin/src/index.js" }],
  [
    "under the one source that has it",
    { roots: ["/ci/lib", "/ci/src/shop"] },
    { "a.js": "lib/a.js", "stock.py": "src/shop/stock.py" },
  ],
  ["under two sources that both have it", { roots: ["/ci/admin", "/ci/web"] }, { "src/index.js": undefined }],
  [
    "of an installed copy",
    {},
    { ".tox/py/lib/site-packages/shop/stock.py": "src/shop/stock.py", "utils.py": "utils.py" },
  ],
  ["of dependencies", {}, { "/ci/node_modules/x/lib/a.js": undefined, "/v/site-packages/utils.py": undefined }],
  ["of the system's library", {}, { "/ci/lib/a.js": "lib/a.js", "/usr/python/json/utils.py": undefined }],
  ["of built files", {}, { "lib/a.js": "lib/a.js", "dist/index.js": undefined, "dist/lib/a.js": undefined }],
  ["of built files in the checkout", { checkout: "/ci" }, { "/ci/dist/index.js": undefined }],
  [
    "of a Go module named like one of its folders",
    {},
    { "x.com/me/shop/main.go": "main.go", "x.com/me/shop/cart/cart.go": "cart/cart.go" },
  ],
  [
    "of a Go module in a folder",
    { file: "worker/c.out" },
    { "x.com/jobs/main.go": "worker/main.go", "x.com/jobs/price/price.go": "worker/price/price.go" },
  ],
  [
    "of a Java module",
    { format: "jacoco", file: "billing/target/jacoco.xml" },
    { "com/x/A.java": "billing/src/com/x/A.java" },
  ],
  [
    "of JaCoCo's groups",
    { format: "jacoco" },
    {
      "all/orders:com/x/A.java": "orders/src/com/x/A.java",
      "com/x/A.java": undefined,
      "com/x/B.java": "orders/src/com/x/B.java",
    },
  ],
])("paths %s", (_name, { file = "", format = "lcov", roots = [], ...where }, expected) => {
  const reading = new ParsedReport(format);
  reading.roots.push(...roots);
  for (const path of Object.keys(expected)) reading.addFile({ path, lines: "1", branches: "" });
  expect(Object.fromEntries(mapPaths(KNOWN, { file, reading }, where))).toEqual(expected);
});
