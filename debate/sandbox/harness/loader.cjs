// Lets Node load TypeScript, JSX and modules of either style. Files are compiled one by one and stay in
// place, so that each finds its own node_modules, tsconfig.json and __dirname.
const { execFileSync } = require("node:child_process");
const fs = require("node:fs");
const Module = require("node:module");
const path = require("node:path");
const { fileURLToPath, pathToFileURL } = require("node:url");
const { isMainThread } = require("node:worker_threads");

const ESBUILD = process.env.EXHIBIT_ESBUILD;
const TYPED = /\.([cm]?ts|[jt]sx)$/;
const MODULE_SYNTAX = /^\s*(import\s*[\s{*"']|export[\s{])/m;
const ENDINGS = [".ts", ".tsx", ".js", ".jsx", ".json"];

const read = (file) => fs.readFileSync(file, "utf8");
const isOwn = (file) => Boolean(file) && !file.includes("/node_modules/");
const isFile = (file) => fs.existsSync(file) && fs.statSync(file).isFile();

function nearest(file, name) {
  const folder = path.dirname(file);
  if (isFile(path.join(folder, name))) return path.join(folder, name);
  return folder === file ? undefined : nearest(folder, name);
}

function readOptions(file) {
  // JSON with comments and trailing commas is a JavaScript expression.
  const config = new Function(`return (${read(file).trim() || "{}"}\n)`)();
  const own = { ...config.compilerOptions };
  if (own.baseUrl) own.baseUrl = path.resolve(path.dirname(file), own.baseUrl);
  if (own.paths) own.pathsFolder = path.dirname(file);
  const inherited = [config.extends ?? []].flat().map((name) => {
    const folders = name.startsWith(".") ? [path.dirname(file)] : Module._nodeModulePaths(path.dirname(file));
    const guesses = folders.flatMap((at) => ["", ".json", "/tsconfig.json"].map((end) => path.join(at, name + end)));
    const found = guesses.find(isFile);
    return found && readOptions(fs.realpathSync(found));
  });
  return Object.assign({}, ...inherited, own);
}

function optionsFor(file) {
  const config = nearest(file, "tsconfig.json") ?? nearest(file, "jsconfig.json");
  return config ? readOptions(config) : {};
}

function fileAt(stem) {
  const typed = [stem.replace(/\.([cm]?)js$/, ".$1ts"), stem.replace(/\.jsx?$/, ".tsx")];
  const endings = [...ENDINGS, ...ENDINGS.map((ending) => `/index${ending}`)];
  const found = [...typed, stem, ...endings.map((ending) => stem + ending)].find(isFile);
  return found && fs.realpathSync(found);
}

// The project's file that TypeScript would find by this name. Anything else is left to Node.
function locate(name, importer) {
  if (!isOwn(importer) || Module.isBuiltin(name)) return undefined;
  if (/^[./]/.test(name)) return fileAt(path.resolve(path.dirname(importer), name));
  const { baseUrl, paths = {}, pathsFolder } = optionsFor(importer);
  const stems = [];
  for (const pattern of Object.keys(paths).sort((a, b) => b.split("*")[0].length - a.split("*")[0].length)) {
    const [start, end] = pattern.split("*");
    if (end === undefined ? name !== start : !name.startsWith(start) || !name.endsWith(end)) continue;
    const middle = name.slice(start.length, name.length - (end ?? "").length);
    stems.push(...paths[pattern].map((to) => path.resolve(baseUrl ?? pathsFolder, to.replace("*", middle))));
  }
  if (baseUrl) stems.push(path.join(baseUrl, name));
  return stems.map(fileAt).find(Boolean);
}

function isModule(file) {
  if (/\.[cm][jt]s$/.test(file)) return /\.m[jt]s$/.test(file);
  const manifest = nearest(file, "package.json");
  if (manifest && JSON.parse(read(manifest)).type === "module") return true;
  // Only esbuild can turn a module into CommonJS, and not one that awaits at the top level.
  const text = read(file);
  return MODULE_SYNTAX.test(text) && (!ESBUILD || /^((export )?(const|let|var) [^=\n]*= *)?await /m.test(text));
}

let recorded = false;
function recordHiddenName() {
  if (!recorded) fs.appendFileSync(process.env.EXHIBIT_EVENTS, "hidden_name ");
  recorded = true;
}

// A CommonJS module as compiled code sees it: every name, and a default.
function interop(exports, nodeRule, seenByNode) {
  if (Object(exports) !== exports) return { default: exports };
  const hasDefault = exports.__esModule && "default" in exports && !nodeRule;
  if (hasDefault) return exports;
  const target = typeof exports === "function" ? function (...given) {
    return new.target ? new exports(...given) : exports(...given);
  } : {};
  for (const name of new Set([...Object.keys(exports), "default"])) {
    const get = () => {
      if (seenByNode && !(name in seenByNode)) recordHiddenName();
      return name === "default" ? exports : exports[name];
    };
    Object.defineProperty(target, name, { get, enumerable: true, configurable: true });
  }
  return Object.setPrototypeOf(target, exports);
}

function imported(namespace, nodeRule) {
  const isCommon = Object.values(require.cache).some((loaded) => loaded.exports === namespace.default);
  return isCommon && "default" in namespace ? interop(namespace.default, nodeRule, namespace) : namespace;
}

// Node sees only those names of a CommonJS module that it can find without running it.
function withInterop(code, file, nodeRule) {
  const statement = /^import ((?:[\w$]+, )?(?:[\w$]+|\* as [\w$]+|\{[^}]*\})) from (["'])(.+)\2;/gm;
  return code.replace(statement, (whole, clause, quote, name, offset) => {
    const target = locate(name, file);
    if (Module.isBuiltin(name) || (target && isModule(target))) return whole;
    const value = `__exhibit.imported(__module${offset}, ${nodeRule})`;
    const bindings = clause.match(/\{[^}]*\}|\* as [\w$]+|[\w$]+/g).map((part) => {
      if (part.startsWith("{")) return `${part.replaceAll(" as ", ": ")} = ${value}`;
      return part.startsWith("*") ? `${part.slice(5)} = ${value}` : `${part} = ${value}.default`;
    });
    return `import * as __module${offset} from ${quote}${name}${quote}; const ${bindings.join(", ")};`;
  });
}

function transpile(file, format) {
  if (!ESBUILD) {
    if (!TYPED.test(file)) return read(file);
    return Module.stripTypeScriptTypes(read(file), { mode: "transform", sourceMap: true, sourceUrl: file });
  }
  const flags = [`--format=${format}`, "--target=es2022", "--sourcemap=inline", "--log-level=error"];
  if (format === "cjs") flags.push(`--define:import.meta.url=${JSON.stringify(pathToFileURL(file))}`);
  const options = { cwd: path.dirname(file), encoding: "utf8", maxBuffer: Infinity, stdio: "pipe" };
  try {
    return execFileSync(ESBUILD, [file, ...flags], options);
  } catch (error) {
    throw new SyntaxError(error.stderr || error.message);
  }
}

function compile(file, format) {
  // Under Node's own rule the default is always the whole of `module.exports`.
  const nodeRule = format === "esm" && /^node(\d|next)/i.test(optionsFor(file).module ?? "");
  const code = transpile(file, format)
    .replace(/(?<![.\w])import\((["'])[^"'\n]+\1\)/g, `$&.then((found) => __exhibit.imported(found, ${nodeRule}))`)
    .replace(/^var __toESM = /m, "var __toESM = (found) => __exhibit.interop(found), __replaced = ");
  return format === "esm" ? withInterop(code, file, nodeRule) : code;
}

exports.resolve = (name, context, next) => {
  const importer = context.parentURL?.startsWith("file:") && fileURLToPath(context.parentURL);
  const found = locate(name, importer);
  return next(found ? pathToFileURL(found).href : name, context);
};

exports.load = (url, context, next) => {
  const file = url.startsWith("file:") && fileURLToPath(url);
  if (!file || !(TYPED.test(file) || (isOwn(file) && /\.m?js$/.test(file)))) return next(url, context);
  if (!isModule(file)) return { format: "commonjs", shortCircuit: true };
  return { format: "module", source: compile(file, "esm"), shortCircuit: true };
};

globalThis.__exhibit = { interop, imported };

const resolveFilename = Module._resolveFilename;
Module._resolveFilename = (name, parent, ...rest) =>
  locate(name, parent?.filename) ?? resolveFilename.call(Module, name, parent, ...rest);

const loadScript = Module._extensions[".js"];
for (const ending of [".js", ".mjs", ".jsx", ".ts", ".tsx", ".cts", ".mts"]) {
  Module._extensions[ending] = (module, file) => {
    if (!TYPED.test(file) && !(isOwn(file) && MODULE_SYNTAX.test(read(file)))) return loadScript(module, file);
    return module._compile(compile(file, "cjs"), file);
  };
}

if (isMainThread) Module.register(pathToFileURL(__filename));
