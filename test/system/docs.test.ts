import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { Lab, until } from "../../bench/support/lab.ts";
import { ZEEK_HEADER, zeekLine } from "../../generator/record-writers.ts";
import { commandsOf, PAGES, shownOutput } from "../docs/manual.ts";
import { saveExample, workspaces } from "../docs/workspace.ts";
import { exported } from "../support/records.ts";
import { textbook, traffic, writeCapture } from "../support/traffic.ts";
import { shared } from "../support/weir.ts";

/** What a program says once it is running until it is stopped. */
const READY = /^(Listening (on|for)|Following|Judging|Collecting|The console is at)|Server is ready/m;

const { PATH, addProgram, open } = workspaces();
let lab: Lab;

beforeAll(() => {
  lab = new Lab();
  addProgram("sudo", 'exec "$@"');
});
afterAll(() => lab?.close());

function addReadersFiles(folder) {
  const scan = (source) => traffic(textbook["port-scan"](source), "192.0.2.10");
  writeCapture(join(folder, "east.pcap"), scan("203.0.113.1"));
  writeCapture(join(folder, "west.pcap"), scan("203.0.113.2"));
  writeFileSync(join(folder, "conn.log"), ZEEK_HEADER + exported(scan("203.0.113.3"), "zeek").map(zeekLine).join(""));
  symlinkSync(shared("data/tables/uci-phishing"), join(folder, "datasets"));
  mkdirSync(join(folder, "var-lib/nginx"), { recursive: true });
}

/** Resolves when the command has ended or is ready. It sees a /var/lib of its own, since the default store is there. */
async function start(host, folder, command) {
  const enter = 'mount --bind var-lib /var/lib && exec bash -e -o pipefail -c "$0"';
  const program = host.start("env", "-C", folder, `PATH=${PATH}`, "unshare", "--mount", "sh", "-c", enter, command);
  const output = () => program.lines.map(({ text }) => `${text}\n`).join("");
  const ready = () => READY.test(`${output()}${program.stderr}`);
  await until(command, () => ready() || program.child.exitCode !== null, 240);
  return async function finish() {
    const status = await (ready() ? program.stop("SIGINT") : program.ended);
    expect(status, `${command}\n${program.stderr}`).toBe(0);
    return output();
  };
}

const pages = PAGES.filter(({ examples }) => examples.some(({ mark }) => mark === "system test"));

test.each(pages)("the examples of $path work in a network namespace", async (page) => {
  const [host, folder] = [lab.addClient(2 + pages.indexOf(page)), open(page.path)];
  addReadersFiles(folder);
  const background = [];
  for (const example of page.examples.filter(({ mark }) => mark !== "not run")) {
    let output = "";
    for (const command of example.language === "sh" ? commandsOf(example) : [saveExample(folder, example)]) {
      const finish = await start(host, folder, command.replace(/ &$/, ""));
      if (command.endsWith(" &")) background.unshift(finish);
      else output += await finish();
    }
    if (example.output) expect(output).toMatch(shownOutput(example.output));
  }
  for (const finish of background) await finish();
});
