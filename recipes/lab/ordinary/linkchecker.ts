import { put } from "../rig/sandbox.ts";
import { crawlScenarios } from "../stories/crawling.ts";

export const packages = ["linkchecker"];

export const scenarios = crawlScenarios((run, { url }) => {
  const settings = put("/srv/linkchecker.ini", "[checking]\nsslverify=/etc/ssl/certs/ca-certificates.crt");
  return `linkchecker -f ${settings} --no-status --threads ${run.whole(4, 20)} ${url}/`;
});
