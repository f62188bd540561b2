import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { ROOT } from "../support/weir.ts";
import { commandsOf, PAGES, readPage, shownOutput } from "./manual.ts";
import { saveExample, workspaces } from "./workspace.ts";

/** What may run only in the system test's network namespace. */
const TOUCHES_THE_HOST =
  /\b(sudo|ssh|curl|npm|nft|nats-server)\b|weir (serve|fleet|blocks)| (-i|--(interface|listen|metrics|webhook|block|config))\b|serveConsole|Fleet|enforceBlocks|LiveCapture/;

const { open, run } = workspaces();
const unmarked = ({ examples }) => examples.filter(({ mark }) => !mark);

test.each(PAGES.filter((page) => unmarked(page).length > 0))("the examples of $path work", (page) => {
  const folder = open(page.path);
  for (const example of unmarked(page)) {
    expect(commandsOf(example).join("\n")).not.toMatch(TOUCHES_THE_HOST);
    const output = run(folder, saveExample(folder, example));
    if (example.output) expect(output).toMatch(shownOutput(example.output));
  }
});

test("the TypeScript examples fit the published types", () => {
  const folder = open("types");
  const examples = PAGES.flatMap((page) => page.examples).filter(({ language }) => language === "ts");
  for (const [index, { code }] of examples.entries()) writeFileSync(join(folder, `${index}.ts`), code);
  const types = { types: ["node"], typeRoots: [join(ROOT, "node_modules/@types")] };
  const compilerOptions = { ...types, module: "nodenext", strict: true, skipLibCheck: true, noEmit: true };
  writeFileSync(join(folder, "tsconfig.json"), JSON.stringify({ compilerOptions }));
  expect(run(folder, "tsc || true")).toBe("");
});

test("no block escapes the tests", () => {
  for (const { path, prose, examples } of PAGES) {
    expect(prose, path).not.toMatch(/```|<!--/);
    for (const { mark, output } of examples) if (mark === "not run") expect(output, path).toBeUndefined();
  }
});

test("shown output must match whole lines, in order", () => {
  const page = "<!-- system test: why -->\n```sh\nls\n```\n\n```text\na.b\n…\nz\n```\n";
  const [example] = readPage("made-up.md", page).examples;
  expect(example).toEqual({ mark: "system test", language: "sh", code: "ls\n", output: "a.b\n…\nz\n" });
  const outputs = ["a.b\nm\nz\n", "a.b\nz\n", "axb\nz\n", "a.b\nmz\n", "z\na.b\n", "a.b\nz\nmore\n"];
  expect(outputs.filter((output) => shownOutput(example.output).test(output))).toEqual(outputs.slice(0, 2));
});
