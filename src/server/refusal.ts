import { InputError } from "../core/errors.ts";

/** An `InputError` that calls for a particular HTTP status. */
export class Refusal extends InputError {
  constructor(
    readonly statusCode: number,
    message: string,
  ) {
    super(message);
  }
}
