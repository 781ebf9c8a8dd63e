// Prints what the TypeScript compiler says of a sample of methods; see ../truth.go.
// Usage: node ask_typescript.js DIR COUNT
const crypto = require("crypto");
const path = require("path");
const ts = require("typescript");

const [root, count] = [path.resolve(process.argv[2]), Number(process.argv[3])];
const list = (extensions, include) => ts.sys.readDirectory(root, extensions, ["**/node_modules"], include);
const sources = list([".ts", ".tsx"]);

// The tree is one program, and nothing is built. So each of its own packages stands for its sources.
const configPath = path.join(root, "tsconfig.json");
const written = ts.sys.fileExists(configPath) ? ts.readConfigFile(configPath, ts.sys.readFile).config : {};
const configured = ts.parseJsonConfigFileContent(written, ts.sys, root).options;
const paths = { ...configured.paths };
for (const manifest of list([".json"], ["**/package.json"])) {
  const name = ts.readConfigFile(manifest, ts.sys.readFile).config?.name;
  const entry = path.join(path.dirname(manifest), "src", "index.ts");
  if (name && ts.sys.fileExists(entry)) paths[name] ??= [entry];
}
const program = ts.createProgram(sources, {
  target: ts.ScriptTarget.ESNext, module: ts.ModuleKind.ESNext, moduleResolution: ts.ModuleResolutionKind.Bundler,
  jsx: ts.JsxEmit.Preserve, strict: true, experimentalDecorators: true, skipLibCheck: true, noEmit: true,
  baseUrl: configured.baseUrl, pathsBasePath: configured.pathsBasePath ?? root, paths,
});
const checker = program.getTypeChecker();

function placeOf(node) {
  const file = node.getSourceFile();
  const { line, character } = file.getLineAndCharacterOfPosition(node.getStart());
  return { path: path.relative(root, file.fileName).split(path.sep).join("/"), line: line + 1, column: character + 1 };
}

function eachName(visit) {
  const walk = (node) => (ts.isMemberName(node) ? void visit(node) : ts.forEachChild(node, walk));
  sources.forEach((name) => walk(program.getSourceFile(name)));
}

// Of a method's overloads, the first stands for all.
const all = [];
const named = new Map();
eachName((name) => {
  const method = name.parent;
  const isMethod = ts.isMethodSignature(method) || (ts.isMethodDeclaration(method) && ts.isClassLike(method.parent));
  if (isMethod && method.name === name && method.symbol.declarations[0] === method) {
    all.push({ ...placeOf(name), name: name.text });
    named.set(name.text, (named.get(name.text) ?? 0) + 1);
  }
});
const hash = (m) => crypto.createHash("sha256").update(`${m.path}:${m.line}`).digest("hex");
const methods = all.filter((m) => named.get(m.name) > 1).sort((a, b) => (hash(a) < hash(b) ? -1 : 1)).slice(0, count);

function symbolOf(name) {
  const parent = name.parent;
  if (ts.isBindingElement(parent) && ts.isObjectBindingPattern(parent.parent) && (parent.propertyName ?? parent.name) === name) {
    return checker.getTypeAtLocation(parent.parent).getProperty(name.text);
  }
  return ts.isDeclarationName(name) ? undefined : checker.getSymbolAtLocation(name);
}

const wanted = new Set(methods.map((m) => m.name));
const places = [];
eachName((name) => {
  if (wanted.has(name.text)) {
    const targets = (symbolOf(name)?.declarations ?? []).map((d) => placeOf(d.name ?? d));
    places.push({ ...placeOf(name), name: name.text, targets });
  }
});
const files = sources.map((name) => placeOf(program.getSourceFile(name)).path);
process.stdout.write(JSON.stringify({ is_sample: true, files, methods, places }));
