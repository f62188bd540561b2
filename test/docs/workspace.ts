import { execFileSync } from "node:child_process";
import { cpSync, mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { beforeAll } from "vitest";
import { labelledUrls } from "../phish/urls.ts";
import { ROOT, scratchFolder, WEIR } from "../support/weir.ts";
import { readPage } from "./manual.ts";

const READ_CONFIGURATION = `import("weir-ids").then((weir) => weir.readConfiguration("example.toml"))`;

/** The shell command that runs a block of each language, once it is saved as `example.LANGUAGE`. */
const RUNNERS = {
  sh: "bash -e -o pipefail example.sh",
  ts: "tsx example.ts",
  toml: `node -e '${READ_CONFIGURATION}'`,
  csv: "weir flows samples/office.pcap.gz --labels example.csv -o labelled.csv",
  python: `"${process.env.WEIR_ONNX_PYTHON ?? "python3"}" example.python`,
  nginx: `echo 'pid nginx.pid; events {} http { access_log off; server { include example.nginx; } }' > nginx.conf
    nginx -t -e stderr -p . -c nginx.conf`,
};

/** Saves an example in a folder, and gives the command that runs it there. */
export function saveExample(folder, { language, code }) {
  if (!RUNNERS[language]) throw new Error(`nothing runs a block of "${language}":\n${code}`);
  writeFileSync(join(folder, `example.${language}`), code);
  return RUNNERS[language];
}

/** Call at the top of a test file. Each folder is as a reader has it after the training guide's first example. */
export function workspaces() {
  const scratch = scratchFolder();
  const PATH = [scratch("bin"), join(ROOT, "node_modules/.bin"), process.env.PATH].join(":");
  const addProgram = (name, script) => writeFileSync(scratch("bin", name), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  const run = (cwd, command) =>
    execFileSync("bash", ["-ec", command], { cwd, env: { ...process.env, PATH }, encoding: "utf8", stdio: "pipe" });

  beforeAll(() => {
    for (const folder of ["bin", "node_modules", "start"]) mkdirSync(scratch(folder));
    addProgram("weir", `exec "${process.execPath}" "${WEIR}" "$@"`);
    symlinkSync(ROOT, scratch("node_modules/weir-ids"));
    writeFileSync(scratch("package.json"), '{ "type": "module" }');
    cpSync(join(ROOT, "samples"), scratch("start/samples"), { recursive: true });
    const urls = labelledUrls(200, 1).map(({ url, phishing }) => `${url},${phishing ? "phishing" : "legitimate"}\n`);
    writeFileSync(scratch("start/urls.csv"), `url,label\n${urls.join("")}`);
    run(scratch("start"), saveExample(scratch("start"), readPage("docs/guides/train-a-model.md").examples[0]));
  }, 120_000);

  function open(name) {
    const folder = scratch("pages", name);
    mkdirSync(dirname(folder), { recursive: true });
    cpSync(scratch("start"), folder, { recursive: true });
    return folder;
  }
  return { PATH, addProgram, open, run };
}
