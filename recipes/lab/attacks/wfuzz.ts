import { WORD_LIST, webScans } from "../stories/web-probing.ts";

export const packages = ["wfuzz", "dirb"];

export const scenarios = webScans(
  (url, threads, pause) => `wfuzz --hc 404 -w ${WORD_LIST} -t ${threads} -s ${pause} ${url}/FUZZ`,
);
