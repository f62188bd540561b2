import { access, constants, realpath, stat } from "node:fs/promises";
import { dirname } from "node:path";
import { explainSystemError, InputError } from "../core/errors.ts";
import { expandInputs } from "../core/expand-inputs.ts";

/** Files that a folder of inputs may hold and that are never read as data, so a second run may replace them. */
const RESULT_FILES = /\.(weir|html)$/i;

const resolved = (path: string): Promise<string | undefined> => realpath(path).catch(() => undefined);

/** Checked first, so that a long run is not lost at its end and a slip does not replace the data. */
export async function checkOutput(output: string, inputs: readonly string[]): Promise<void> {
  const target = await resolved(output);
  if (target !== undefined) {
    if ((await stat(target)).isDirectory()) throw new InputError(`${output} is a folder; name a file to write`);
    const files = RESULT_FILES.test(output) ? inputs : await expandInputs(inputs);
    if ((await Promise.all(files.map(resolved))).includes(target)) {
      throw new InputError(`${output} is also an input; give the output another name`);
    }
  }
  await access(target ?? dirname(output), constants.W_OK).catch((error) => {
    throw explainSystemError(error, `write ${output}`);
  });
}
