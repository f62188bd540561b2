import { crawlScenarios } from "../stories/crawling.ts";

export const packages = ["httrack"];

export const scenarios = crawlScenarios(
  (run, { url }) => `httrack ${url}/ --quiet --sockets=${run.whole(2, 8)} --max-rate=250000`,
);
