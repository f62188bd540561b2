import { execFile } from "node:child_process";

const TIME_LIMIT_MS = 30_000;
const SHELL_FOUND_NOTHING = 127;

/** Runs a program without a shell and gives its output. A failure's `code` is `ENOENT` if it is not installed. */
export function runProgram(
  program: string,
  args: readonly string[],
  { input, timeout = TIME_LIMIT_MS }: { input?: string; timeout?: number } = {},
): Promise<string> {
  return new Promise((resolve, reject) => {
    const options = { env: { ...process.env, LC_ALL: "C" }, maxBuffer: 1 << 28, timeout };
    const child = execFile(program, args, options, (error, stdout, stderr) => {
      if (!error) return resolve(stdout);
      const complaint = stderr.trim().split("\n")[0].slice(0, 300) || error.message;
      reject(Object.assign(new Error(complaint), { code: error.code }));
    });
    // A program that stops reading says why through its exit status.
    child.stdin?.on("error", () => {}).end(input);
  });
}

/** Like `runProgram`, for a program that refuses the socket that Node gives as standard input. This one gets a pipe. */
export function pipeInto(program: string, args: readonly string[], input: string): Promise<string> {
  return runProgram("/bin/sh", ["-c", 'cat | "$@"', "sh", program, ...args], { input }).catch((error) => {
    throw error.code === SHELL_FOUND_NOTHING ? Object.assign(error, { code: "ENOENT" }) : error;
  });
}

/** The first group of each match in a program's output. */
export function captures(output: string, pattern: RegExp): string[] {
  return [...output.matchAll(pattern)].map((match) => match[1]);
}
