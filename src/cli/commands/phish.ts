import { once } from "node:events";
import { existsSync } from "node:fs";
import type { Command } from "commander";
import { InputError } from "../../core/errors.ts";
import { jsonLine } from "../../core/json-line.ts";
import { printable } from "../../core/printable.ts";
import { PhishJudge } from "../../phish/judge.ts";
import { labelOf, type PhishVerdict } from "../../phish/verdict.ts";
import { repeated } from "../list-values.ts";
import { clearProgress, terminalOptions } from "../terminal.ts";

interface Flags {
  file?: string[];
  column?: string;
  html?: string;
  model?: string;
  json?: boolean;
}

const LABEL_WIDTH = "not flagged".length;
const INDENT = " ".repeat(LABEL_WIDTH + "  0.00  ".length);
const MAIL_FILE = /\.(?:eml|mbox)(?:\.gz)?$/i;
const LIST_FILE = /\.(?:txt|[ct]sv|jsonl?)(?:\.gz)?$/i;

/** A file that was not read must not pass for a link that was checked. */
function isFile(given: string, judge: PhishJudge): boolean {
  const isNoUrl = (): boolean => judge.judge([given])[0].verdict === "invalid";
  if (LIST_FILE.test(given) && existsSync(given) && isNoUrl())
    throw new InputError(`${given} is a file; to judge the URLs in it, use --file ${given}`);
  return given === "-" || (MAIL_FILE.test(given) && (existsSync(given) || isNoUrl()));
}

/** `file` is named beside a message's number. */
function asText(verdict: PhishVerdict, file?: string): string {
  const { url, score, reasons, link, message, warnings = [] } = verdict;
  const place = message === undefined ? "" : `${file === undefined ? "" : `${file}, `}message ${message}: `;
  const heading = `${labelOf(verdict).padEnd(LABEL_WIDTH)}  ${(score?.toFixed(2) ?? "-").padStart(4)}  ${place}${url.trim()}`;
  const details = [
    ...(link === undefined ? [] : [`> ${link}`]),
    ...reasons.map((reason) => `- ${reason}`),
    ...warnings.map((warning) => `! ${warning}`),
  ];
  return [heading, ...details].map(printable).join(`\n${INDENT}`);
}

async function print(verdicts: readonly PhishVerdict[], { json }: Flags, file?: string): Promise<void> {
  const text = verdicts.map((verdict) => `${json ? jsonLine(verdict) : asText(verdict, file)}\n`).join("");
  clearProgress();
  if (!process.stdout.write(text)) await once(process.stdout, "drain");
}

async function run(given: string[], flags: Flags): Promise<void> {
  const judge = await PhishJudge.open(flags.model);
  const named = new Set(given.filter((word) => isFile(word, judge)));
  const urls = given.filter((word) => !named.has(word));
  const files = [...(flags.file ?? []), ...named];
  if (urls.length + files.length === 0)
    throw new InputError("give URLs, or a list with --file FILE (- for standard input)");
  if (flags.html !== undefined && (urls.length !== 1 || files.length > 0)) {
    throw new InputError("--html goes with exactly one URL: the one that the page was saved from");
  }
  if (flags.html !== undefined) {
    const { readPage } = await import("../../phish/page/parse-page.ts");
    return print([await judge.judgePage(urls[0], await readPage(flags.html))], flags);
  }
  await print(judge.judge(urls), flags);
  for (const file of files) {
    const options = { ...terminalOptions(), column: flags.column };
    const shown = files.length > 1 ? file : undefined;
    for await (const verdicts of judge.judgeList(file, options)) await print(verdicts, flags, shown);
  }
}

export default function define(command: Command): void {
  command
    .argument("[url...]", "as pasted: with or without a scheme, defanged or not, alone or in a line of text")
    .option(
      "--file <file>",
      "a list as text, CSV or JSON, or mail as .eml or mbox; - for standard input; may be repeated",
      repeated,
    )
    .option("--column <name>", "the list's column or field of URLs (default: found by name or content)")
    .option("--html <page>", "the URL's saved page, whose findings are added as warnings")
    .option("--model <model>", "a model from `weir train` on URLs and labels (default: the bundled one)")
    .option("--json", "one JSON object for each URL, line or link of a message")
    .action(run);
}
