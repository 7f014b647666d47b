// Builds the committed bundles. With --check, fails if a bundle is stale instead.
import { readFileSync, writeFileSync } from "node:fs";
import { argv, exit, stderr, stdout } from "node:process";
import { build } from "esbuild";
import ts from "typescript";

const FOLDER = "../custom_components/notify_tree/panel";
const MAX_BYTES = { panel: 180_000, card: 55_000 };

function fail(message) {
  stderr.write(`${message}\n`);
  exit(1);
}

/** Return a source file with each line break in its html and css as one space. */
function compacted(path) {
  const text = readFileSync(path, "utf8");
  const file = ts.createSourceFile(path, text, ts.ScriptTarget.Latest);
  let [result, done] = ["", 0];
  const visit = (node) => {
    if (ts.isTemplateLiteralToken(node)) {
      result += text.slice(done, node.getStart(file));
      result += node.getText(file).replace(/\n\s*/g, " ");
      done = node.end;
    }
    ts.forEachChild(node, visit);
  };
  visit(file);
  return result + text.slice(done);
}

// esbuild leaves the inside of templates alone.
const compactTemplates = {
  name: "compact-templates",
  setup: (plugin) =>
    plugin.onLoad({ filter: /\.ts$/ }, ({ path }) => ({
      contents: compacted(path),
      loader: "ts",
    })),
};

for (const [name, limit] of Object.entries(MAX_BYTES)) {
  const { outputFiles } = await build({
    entryPoints: [`src/${name}.ts`],
    bundle: true,
    minify: true,
    format: "esm",
    target: "es2022",
    plugins: [compactTemplates],
    write: false,
  });
  const { contents } = outputFiles[0];
  const bundle = `${FOLDER}/${name}.js`;

  if (contents.length >= limit) {
    fail(`${bundle} has ${contents.length} bytes; the limit is ${limit}.`);
  }
  if (!argv.includes("--check")) {
    writeFileSync(bundle, contents);
  } else if (!readFileSync(bundle).equals(contents)) {
    fail(
      `${bundle} differs from its source. Run "npm run build" and commit it.`,
    );
  }
  stdout.write(`${name}.js: ${contents.length} bytes\n`);
}
