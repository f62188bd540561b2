import { expect, test } from "vitest";
import { weir } from "../support/weir.ts";

test("a mistyped flag is named without its value", () => {
  const { status, stderr } = weir(["fleet", "init", "--sever=nats://weir:hunter2@127.0.0.1"]);
  expect(status).toBe(2);
  expect(stderr).toContain("unknown option '--sever'");
  expect(stderr).not.toContain("hunter2");
});
