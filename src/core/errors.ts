import { getSystemErrorMap } from "node:util";

/** A wrong call or unusable input. The message names the file, the place and the remedy. */
export class InputError extends Error {
  override name = "InputError";
}

/** Checks the name, since an error that crosses from a worker thread loses its class. */
export function isInputError(error: unknown): error is InputError {
  return error instanceof Error && error.name === "InputError";
}

/** A table or model can be within every limit and still too large for the machine. */
export function isOutOfMemory(error: unknown): boolean {
  const words = /allocation failed|could not allocate|cannot allocate|Memory\.grow/i;
  return error instanceof RangeError && words.test(error.message);
}

/** Restates an operating-system failure as an `InputError`; `action` is like "read a.csv". Others pass through. */
export function explainSystemError(error: unknown, action: string): unknown {
  const { errno, syscall } = error as NodeJS.ErrnoException;
  if (errno === undefined || syscall === undefined) return error;
  return new InputError(`cannot ${action}: ${getSystemErrorMap().get(errno)?.[1]}`, { cause: error });
}
