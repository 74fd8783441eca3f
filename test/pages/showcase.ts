// A small project with some history, and a pull request that breaks it. Its tests really run.
import { Project } from "../support/project.ts";

const CART = `const TAX_RATES = { standard: 0.2, reduced: 0.05, exempt: 0 };

export function subtotal(lines) {
  return lines.reduce((sum, { pence, quantity }) => sum + pence * quantity, 0);
}

export function total(lines, { band = "standard", discount = 0 } = {}) {
  const net = subtotal(lines) - discount;
  return Math.round(net * (1 + TAX_RATES[band]));
}
`;

const TESTS = `import { expect, test } from "bun:test";
import { subtotal, total } from "../src/cart.js";

const basket = [{ pence: 250, quantity: 4 }];

test("adds up the lines", () => expect(subtotal(basket)).toBe(1000));
test("adds tax", () => expect(total(basket)).toBe(1200));
test("charges no tax on exempt goods", () => expect(total(basket, { band: "exempt" })).toBe(1000));
test("takes the discount off before tax", () => expect(total(basket, { discount: 100 })).toBe(1080));
`;

const WORKFLOW = `name: CI
on: { push: { branches: [main] }, pull_request: {} }
jobs:
  lint:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - name: Lint
        run: grep -Hn 'var ' src/*.js | sed -E 's/^([^:]+):([0-9]+):.*/::warning file=\\1,line=\\2::Use const, not var./'
  build:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - run: bun build src/cart.js --outdir dist && sleep 1
    reviewos: { artifact-paths: [dist/*] }
  test:
    needs: build
    runs-on: ubuntu-latest
    strategy: { fail-fast: false, matrix: { zone: [UTC, Asia/Tokyo] } }
    env: { TZ: "\${{ matrix.zone }}", FORCE_COLOR: "1" }
    steps:
      - uses: actions/checkout@v4
      - name: Run the tests
        run: reviewos tests report -- bun test --reporter=junit --reporter-outfile=junit.xml
  deploy:
    needs: [lint, test]
    runs-on: ubuntu-latest
    environment: staging
    steps:
      - run: echo Deployed
`;

export async function showcase(instance) {
  instance.startRunner({ name: "build-01" });
  const files = { "src/cart.js": CART, "test/cart.test.js": TESTS, ".github/workflows/ci.yml": WORKFLOW };
  const project = await Project.create(instance, undefined, { name: "shop" });
  await project.push(files, { message: "Add the cart" });
  await project.push({ "README.md": "# Shop\n\nPrices are in pence.\n" }, { message: "Say what prices are in" });
  await Promise.all([project.reaches(1), project.reaches(2)]);

  const broken = CART.replace(/ {2}const net.*\n.*\n/, () => {
    return "  var gross = subtotal(lines) * (1 + TAX_RATES[band]);\n  return Math.round(gross - discount);\n";
  });
  const title = "Take the discount off the gross price";
  await project.change("gross-discount", { "src/cart.js": broken }, title);
  await project.post("/api/repos/pulls", { title, head: "gross-discount", base: "main" });
  await instance.quiet();
  await project.reaches(3);
  await instance.quiet();
  return project;
}
