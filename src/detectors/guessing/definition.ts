import { CATEGORIES } from "../../incidents/kind.ts";
import type { DetectorDefinition } from "../detector.ts";

/** Judges each client of a service by how its logins have gone. */
export const GUESSING = {
  name: "guessing",
  kinds: {
    "password-guessing": {
      title: "Password guessing",
      serviceTitle: (service) => `${service} guessing`,
      signature: 1_900_010,
      family: "guessing",
      event: "login attempt",
      ...CATEGORIES.login,
    },
  },
  load: async () => (await import("./guessing-detector.ts")).GuessingDetector,
} satisfies DetectorDefinition;
