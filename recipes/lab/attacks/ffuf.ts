import { WORD_LIST, webScans } from "../stories/web-probing.ts";

export const packages = ["ffuf", "dirb"];

export const scenarios = webScans(
  (url, threads, pause) => `ffuf -s -u ${url}/FUZZ -w ${WORD_LIST} -t ${threads} ${pause ? `-p ${pause}` : ""}`,
);
