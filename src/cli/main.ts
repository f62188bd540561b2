#!/usr/bin/env node
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { pathToFileURL } from "node:url";
import type { Command } from "commander";
import { isInputError, isOutOfMemory } from "../core/errors.ts";
import { explainOutOfMemory, warnOfTightLimit } from "../core/memory-limit.ts";
import { packageFile } from "../core/package-file.ts";
import { clearProgress, FAILED_STATUS, INTERRUPTED_STATUS, outliveStandardOutput, printNotice } from "./terminal.ts";

// Importing a CommonJS package makes Node scan its source first.
const commander: typeof import("commander") = createRequire(import.meta.url)("commander");

const SUMMARIES = {
  detect: "find attacks in captures, logs or live traffic",
  flows: "write a row for each flow, host window, name, request or login",
  inspect: "describe a capture, table or model",
  select: "rank and choose a table's features",
  train: "fit a model to labelled rows",
  predict: "label a table's rows with a model",
  evaluate: "score a model on labelled rows",
  explain: "show what each column adds to each row's prediction",
  compare: "cross-validate and tune learners",
  export: "write a model as ONNX",
  study: "rerun one of the five papers",
  phish: "judge whether URLs are phishing",
  calibrate: "fit the detector to a site's ordinary traffic",
  incidents: "search, show and mark stored incidents",
  ignore: "silence incidents by source, target and kind",
  blocks: "list, add and remove blocks",
  upstream: "list, announce and withdraw BGP rules against floods",
  fleet: "detect and block across many machines, over NATS",
  serve: "run the web console",
};
const OUTPUT_FLAGS = ["output", "report"];

/** Each command is built as a bundle of its own, so that no other's code slows its start. */
async function loadCommand(name: string): Promise<(command: Command) => Promise<void> | void> {
  return (await import(pathToFileURL(packageFile(`dist/commands/${name}.js`)).href)).default;
}

async function run(args: string[]): Promise<void> {
  const { version } = JSON.parse(readFileSync(packageFile("package.json"), "utf8"));
  const program = new commander.Command("weir").description("Detects network attacks and phishing.").version(version);
  program.addHelpText("after", `\nweir COMMAND --help lists its flags. The manual is in ${packageFile("docs")}.`);
  program.exitOverride().enablePositionalOptions();
  // A mistyped flag's value may hold a password or a webhook's secret, and errors end up in logs.
  program.configureOutput({ outputError: (text, write) => write(text.replace(/(unknown option '[^=']+)=.*'/, "$1'")) });
  program.hook("preAction", (_, command) => {
    const flags = command.opts();
    if (OUTPUT_FLAGS.some((flag) => flags[flag] !== undefined && flags[flag] !== "-")) outliveStandardOutput();
  });
  const wanted = args[0] === "help" ? args[1] : args[0];
  for (const [name, summary] of Object.entries(SUMMARIES)) {
    const command = program.command(name).description(summary);
    if (name === wanted) await (await loadCommand(name))(command);
  }
  await program.parseAsync(args, { from: "user" });
}

function exitStatus(error: unknown): number {
  if (error instanceof commander.CommanderError) return error.exitCode === 0 ? 0 : FAILED_STATUS;
  if (error instanceof Error && error.name === "AbortError") return INTERRUPTED_STATUS;
  if (isInputError(error)) printNotice(`weir: ${error.message}`);
  else if (isOutOfMemory(error)) printNotice(`weir: ${explainOutOfMemory()}`);
  else throw error;
  return FAILED_STATUS;
}

// Nobody is left to tell, and the work is still worth finishing.
process.stderr.on("error", () => {});
process.stdout.on("error", (error: NodeJS.ErrnoException) => {
  if (error.code === "EPIPE") process.exit(0);
  printNotice(`weir: cannot write the output: ${error.message}`);
  process.exit(FAILED_STATUS);
});

const warning = warnOfTightLimit();
if (warning) printNotice(warning);

try {
  await run(process.argv.slice(2));
} catch (error) {
  process.exitCode = exitStatus(error);
} finally {
  clearProgress();
}
