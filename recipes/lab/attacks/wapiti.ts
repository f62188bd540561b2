import { probing } from "../stories/web-probing.ts";

export const packages = ["wapiti"];

// These modules need no outside service to report to.
const MODULES = { injection: "sql,blindsql,exec", "scripts-and-files": "xss,file,crlf" };

export const scenarios = Object.entries(MODULES).map(([name, modules]) =>
  probing(
    name,
    { truth: "web-attack", seconds: [60, 90] },
    /./,
    (_, { url }) =>
      `wapiti --no-bugreport -u '${url}/app/item?id=1' -s '${url}/app/search?q=lamp' -d 1 -m ${modules} -o report`,
  ),
);
