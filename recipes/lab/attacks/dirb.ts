import { WORD_LIST, webScans } from "../stories/web-probing.ts";

export const packages = ["dirb"];

export const scenarios = webScans(
  (url, _, pause) => `dirb ${url}/ ${WORD_LIST} -S ${pause ? `-z ${pause * 1000}` : ""}`,
);
