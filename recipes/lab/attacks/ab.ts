import { type HttpLoad, httpFlood } from "../stories/flooding.ts";

export const packages = ["apache2-utils"];

const ab = ({ url, connections, keepAlive }: HttpLoad): string =>
  `ab -r -n 200000 -c ${connections} ${keepAlive ? "-k" : ""} ${url}`;

export const scenarios = [httpFlood(false, { runs: 3 }, ab), httpFlood(true, { runs: 2 }, ab)];
