import { register } from "tsx/esm/api";

// A thread does not inherit the loader of TypeScript.
register();
export default (await import("./fit-held-out.ts")).default;
