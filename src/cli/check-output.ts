import { access, constants, realpath } from "node:fs/promises";
import { dirname } from "node:path";
import { explainSystemError, InputError } from "../core/errors.ts";

/** Checked first, so that a long run is not lost at its end and a slip does not replace the data. */
export async function checkOutput(output: string, paths: readonly string[]): Promise<void> {
  const [target, ...inputs] = await Promise.all(
    [output, ...paths].map((path) => realpath(path).catch(() => undefined)),
  );
  if (target && inputs.includes(target))
    throw new InputError(`${output} is also an input; give the output another name`);
  await access(target ?? dirname(output), constants.W_OK).catch((error) => {
    throw explainSystemError(error, `write ${output}`);
  });
}
