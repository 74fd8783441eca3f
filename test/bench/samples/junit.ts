export const TESTS = 20_000;

/** A test that fails has a stack of ten lines. */
export function report(shareFailing = 0.005) {
  const failure = `<failure message="expected 3 to be 4">${"at total (src/cart/totals.js:12:7)\n".repeat(10)}</failure>`;
  const cases = Array.from({ length: TESTS }, (_, index) => {
    const names = `classname="Module ${index >> 5}" file="test/module-${index >> 5}.test.js" name="handles case ${index} as it should"`;
    return `<testcase ${names} time="${(Math.random() / 5).toFixed(4)}">${Math.random() < shareFailing ? failure : ""}</testcase>`;
  });
  return `<testsuite name="unit">${cases.join("\n")}</testsuite>`;
}
