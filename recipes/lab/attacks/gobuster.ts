import { WORD_LIST, webScans } from "../stories/web-probing.ts";

export const packages = ["gobuster", "dirb"];

export const scenarios = webScans(
  (url, threads, pause) => `gobuster dir -qz -u ${url} -w ${WORD_LIST} -t ${threads} --delay ${pause}s`,
);
