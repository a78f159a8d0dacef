// Records whether a JavaScript exhibit's own assertion failed. It is preloaded into Node, is also a
// reporter for node:test, and when run as a program reads the report of vitest or jest.
const fs = require("node:fs");
const { basename } = require("node:path");
const { EXHIBIT_FILE, EXHIBIT_EVENTS } = process.env;

const ASSERTION =
  /^(AssertionError|JestAssertionError|(Error: )?(expect\(|assert[.(])|Error: promise (resolved|rejected))/;
// These throw on behalf of their caller.
const ASSERTING = /[( ]node:|\(<anonymous>\)|\/node_modules\/(chai|expect|vitest|@vitest|jest-[\w-]+|@jest)\//;

// How Node, vitest and jest name the file that imports a module or a name which does not exist.
const IMPORTERS = [
  /Cannot find (?:module|package) '.*'(?:\nRequire stack:\n- | imported from | from )'?([^'\n]+)/,
  /Failed to load url .* in (.+)\. Does the file exist/,
  /^(.+):\d+\n[^]*does not provide an export named/,
  /(\S+):\d+:\d+ - error TS(?:2305|2307|2339|2554)/,
];

const record = (event) => fs.appendFileSync(EXHIBIT_EVENTS, `${event} `);

function recordFailure(stack) {
  const text = String(stack).replace(/\x1b\[\d+m/g, "").trim();
  // The last run of frames, since the message may quote another error's.
  const frames = text.match(/(\n +at .*)+/g)?.at(-1).split("\n").slice(1) ?? [];
  const thrower = frames.find((frame) => !ASSERTING.test(frame));
  const isOwn = thrower?.includes(`${EXHIBIT_FILE}:`);
  const importer = IMPORTERS.map((pattern) => text.match(pattern)?.[1]).find(Boolean);
  if (isOwn && ASSERTION.test(text)) record("assertion_failed");
  else if (isOwn && /^TypeError: .* is not a (function|constructor)/.test(text)) record("code_missing");
  else if (importer && basename(importer) === basename(EXHIBIT_FILE)) record("code_missing");
}

process.on("uncaughtExceptionMonitor", (error) => recordFailure(error?.stack));

// Vite writes its compiled configuration into node_modules, and looks for another place only on EACCES.
const mkdir = fs.promises.mkdir;
fs.promises.mkdir = async (path, options) => {
  if (String(path).includes("node_modules/.vite-temp")) throw Object.assign(new Error(path), { code: "EACCES" });
  return mkdir(path, options);
};

module.exports = async function* (events) {
  for await (const { type, data } of events) {
    if (type === "test:fail" && !data.todo) recordFailure(data.details.error.cause?.stack);
    if (type === "test:pass" && !data.skip && !data.todo && data.details.type !== "suite") record("passed");
  }
};

if (require.main === module && fs.existsSync(process.argv[2])) {
  const { testResults } = JSON.parse(fs.readFileSync(process.argv[2], "utf8"));
  for (const file of testResults) if (!file.assertionResults.length) recordFailure(file.message);
  for (const test of testResults.flatMap((file) => file.assertionResults)) {
    if (test.status === "passed") record("passed");
    if (test.status === "failed") test.failureMessages.forEach(recordFailure);
  }
}
