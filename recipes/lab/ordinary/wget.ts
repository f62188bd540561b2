import { crawlScenarios } from "../stories/crawling.ts";

export const packages = ["wget"];

export const scenarios = crawlScenarios((run, { url }) => {
  const { options } = run.note({ options: run.pick(["", "", "--no-http-keep-alive", "--wait 0.2", "--spider"]) });
  return `wget -nv -r -l inf -p ${options} ${url}/`;
});
