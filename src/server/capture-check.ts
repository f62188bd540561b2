import { fork } from "node:child_process";
import { once } from "node:events";
import type { Writable } from "node:stream";
import { InputError } from "../core/errors.ts";
import { packageFile } from "../core/package-file.ts";
import type { CaptureResult } from "./api.ts";
import type { CaptureAnswer, CaptureJob } from "./capture.worker.ts";
import { Refusal } from "./refusal.ts";
import { UPLOAD_ADVICE } from "./upload.ts";

const MOST_SECONDS = 600;
const MOST_IDLE_SECONDS = 30;
const HEAP_MEGABYTES = 1024;

/** Ends quietly if the reader stops first, as it does at the first sign that this is no capture. */
async function send(content: AsyncIterable<Buffer>, reader: Writable, onChunk: () => void): Promise<void> {
  reader.on("error", () => {});
  for await (const chunk of content) {
    if (await new Promise((resolve) => reader.write(chunk, resolve))) return;
    onChunk();
  }
  reader.end();
}

/**
 * Judges a capture as it arrives, in a process of its own: nothing reaches the disk, and no capture can hold up or
 * bring down the server. Aborting `signal` ends the process.
 */
export async function checkCapture(
  content: AsyncIterable<Buffer>,
  job: CaptureJob,
  signal: AbortSignal,
): Promise<CaptureResult> {
  const child = fork(packageFile("dist/capture.worker.js"), {
    execArgv: [`--max-old-space-size=${HEAP_MEGABYTES}`],
    stdio: ["pipe", "ignore", "inherit", "ipc"],
    signal,
    killSignal: "SIGKILL",
  });
  const timers: NodeJS.Timeout[] = [];
  try {
    return await new Promise<CaptureResult>((resolve, reject) => {
      const giveUp = (seconds: number, why: string): NodeJS.Timeout =>
        setTimeout(() => reject(new Refusal(408, `${job.name} ${why}; run weir detect on it`)), seconds * 1000);
      const idle = giveUp(MOST_IDLE_SECONDS, `made no progress for ${MOST_IDLE_SECONDS} seconds`);
      timers.push(idle, giveUp(MOST_SECONDS, `took over ${MOST_SECONDS / 60} minutes`));
      child.on("error", reject).send(job);
      child.on("message", (answer: CaptureAnswer) => {
        if ("result" in answer) resolve(answer.result);
        else
          reject(
            answer.tooLarge ? new Refusal(413, `${answer.fault}; ${UPLOAD_ADVICE}`) : new InputError(answer.fault),
          );
      });
      once(child, "close").then(
        () => reject(new InputError(`${job.name} could not be judged; try weir detect on it`)),
        reject,
      );
      if (child.stdin) send(content, child.stdin, () => idle.refresh()).catch(reject);
    });
  } finally {
    timers.forEach(clearTimeout);
    child.kill("SIGKILL");
  }
}
