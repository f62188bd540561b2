import { Random } from "../../../src/core/random.ts";

/** CSV rows whose class depends on sizes that span ten orders of magnitude, on a category and on a gap. */
export function trafficCsv(rows, seed, noise = 0) {
  const random = new Random(seed);
  const lines = Array.from({ length: rows }, () => {
    const bytes = 10 ** (10 * random.float());
    const service = random.pick(["dns", "http", "ssh", "smtp"]);
    const gap = random.float() < 0.1 ? random.pick(["", "Infinity"]) : (100 * random.normal()).toFixed(1);
    const label = service === "ssh" && bytes > 1e6 ? "brute" : bytes < 1e3 ? "probe" : "normal";
    const shown = random.float() < noise ? random.pick(["brute", "probe", "normal"]) : label;
    return [bytes.toPrecision(6), service, gap, 7, random.below(5), shown];
  });
  return ["bytes,service,gap,constant,flags,label", ...lines].join("\n");
}
