import { connectionFloods } from "../stories/flooding.ts";
import { python } from "../stories/routine.ts";

export const packages = ["python3"];

export const scenarios = connectionFloods({}, (run, port, rate) =>
  python("connections.py", run.server.address, port, rate, run.note({ hold: run.pick([0, 1, 30]) }).hold),
);
