// Loaded before a JavaScript action, and before any node that it starts. That one may be old, so this file is ES5.
var OLDEST_NODE = 16;

if (parseInt(process.versions.node, 10) >= OLDEST_NODE) {
  require("./requests.cjs");
  require("./children.cjs");
  require("./artifact-check.cjs");
}
