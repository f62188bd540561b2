import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "../support/weir.ts";

const BLOCK =
  /^(?:<!-- (?<mark>system test|not run): .+ -->\n)?```(?<language>\w*)\n(?<code>[^`]*(?:`(?!``)[^`]*)*)```\n(?:\n```text\n(?<output>[^`]*)```\n)?/gm;

const pagesIn = (folder) =>
  readdirSync(join(ROOT, folder))
    .filter((name) => name.endsWith(".md"))
    .map((name) => join(folder, name));

/** A page's examples, each with the comment above it as `mark` and the text block below it as `output`. */
export function readPage(path, text = readFileSync(join(ROOT, path), "utf8")) {
  const blocks = [...text.matchAll(BLOCK)].map((match) => match.groups);
  const examples = blocks.filter(({ language }) => language !== "diagram");
  return { path, text, prose: text.replace(BLOCK, ""), examples };
}

export const PAGES = [".", "docs", "docs/guides", "models"].flatMap(pagesIn).map((path) => readPage(path));

/** The lines of a shell example, without their comments. */
export function commandsOf({ code }) {
  return code
    .trim()
    .split("\n")
    .map((line) => line.replace(/\s+# .*/, ""));
}

/** Matches exactly the output that a page shows, where a line of `…` stands for any lines. */
export function shownOutput(output) {
  const parts = output.split(/^…\n/m).map((part) => part.replace(/[$()*+.?[\\\]^{|}]/g, "\\$&"));
  return new RegExp(`^${parts.join("(?:.*\\n)*")}$`);
}
