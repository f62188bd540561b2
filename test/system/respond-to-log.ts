import { IncidentResponse } from "../../src/respond/incident-response.ts";
import { incident, source } from "../respond/support.ts";

// Blocks one source as if this server's log had shown it guessing, and prints the report.
const [store, address, service, ...follow] = process.argv.slice(2);
const response = await IncidentResponse.open(
  { block: true, store, follow },
  { input: { name: "log", live: true }, onReport: (report) => console.log(JSON.stringify(report)) },
);
const logged = { kind: "password-guessing", target: "0.0.0.0", targetPort: service === "ssh" ? 22 : undefined };
response.take(incident({ ...logged, service, end: Date.now() * 1000, sources: [source(address)] }));
await response.close();
