import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import * as library from "weir-ids";
import { ROOT, weir } from "../support/weir.ts";
import { commandsOf, PAGES, readPage } from "./manual.ts";

const all = (text, pattern) => [...text.matchAll(pattern)].map((match) => match[1]);
const spansOf = ({ prose }) => all(prose, /`([^`]+)`/g);
const linksOf = ({ prose }) => all(prose, /\]\(([^)]+)\)/g).filter((link) => !/^https?:/.test(link));
const flagsIn = (text) => all(text, /(?<![\w-])(--?[a-z][a-z-]*)/g);

/** GitHub's names for a page's headings. */
const anchorsOf = ({ prose }) =>
  all(prose, /^#+ (.+)/gm).map((title) =>
    title
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-"),
  );

/** The flags of a command and of each command under it, by the words that call it. */
function flagsByCommand(words = []) {
  const help = weir([...words, "--help"]).stdout;
  const names = all(help.split("\nCommands:\n")[1] ?? "", /^ {2}(?!help)([a-z]+)/gm);
  const own = flagsIn(all(help, /^ {2}(-\S+(?: --\S+)?)/gm).join(" "));
  return [[["weir", ...words].join(" "), own], ...names.flatMap((name) => flagsByCommand([...words, name]))];
}

test.each(PAGES)("the links and paths of $path lead somewhere", (page) => {
  for (const link of linksOf(page)) {
    const [file, anchor] = link.split("#");
    const path = file ? join(dirname(page.path), file) : page.path;
    expect(existsSync(join(ROOT, path)), link).toBe(true);
    if (anchor) expect(anchorsOf(readPage(path)), link).toContain(anchor);
  }
  const paths = all(page.text, /[` ]((?:src|test|scripts|recipes|samples|deploy)\/[\w./-]*\w)(?=[`\s])/g);
  expect(paths.filter((path) => !/[A-Z]{4}/.test(path) && !existsSync(join(ROOT, path)))).toEqual([]);
  const { scripts } = JSON.parse(readFileSync(join(ROOT, "package.json"), "utf8"));
  expect(all(page.text, /npm run ([\w:]+)/g).filter((name) => !scripts[name])).toEqual([]);
});

test("the README leads to every page", () => {
  const linked = ["README.md", ...linksOf(readPage("README.md"))];
  expect(PAGES.map(({ path }) => path).filter((path) => !linked.includes(path))).toEqual([]);
});

test("every command and flag that the manual names exists", () => {
  const commands = new Map(flagsByCommand());
  const everyFlag = [...commands.values()].flat();
  for (const page of PAGES) {
    const lines = page.examples.filter(({ language }) => language === "sh").flatMap(commandsOf);
    for (const text of [...lines, ...spansOf(page)]) {
      const call = /(?:^|sudo |\| )(weir (?:(?:blocks|fleet|incidents|ignore|upstream) (?=[a-z]))?[a-z]+)([^|]*)/.exec(
        text,
      );
      if (call) expect([...commands.keys()], page.path).toContain(call[1]);
      const [known, named] = call ? [commands.get(call[1]), call[2]] : [everyFlag, text.startsWith("--") ? text : ""];
      for (const flag of flagsIn(named)) expect(known, `${page.path}: ${text}`).toContain(flag);
    }
  }
}, 240_000);

test("the library reference lists every export, and nothing else", () => {
  const { prose } = readPage("docs/library.md");
  const lastCells = all(prose, /\| (`[^|]+) \|$/gm);
  const listed = [...all(lastCells.join(" "), /`(\w+)`/g), "InputError"];
  expect(listed.toSorted()).toEqual(Object.keys(library).toSorted());
});
