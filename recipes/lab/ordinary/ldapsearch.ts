import { scenario } from "../scenario.ts";
import { slapd } from "../servers/ldap.ts";
import { loginScenarios } from "../stories/mishaps.ts";

export const packages = ["ldap-utils"];

export const scenarios = [
  ...loginScenarios(slapd),
  // An application checks its users' passwords by binding as them, and some users mistype.
  scenario("application-binds", slapd, { runs: 4 }, async (run, { login, password, user }) => {
    const application = await run.client();
    const { wrongShare, interval } = run.note({ wrongShare: run.between(0.05, 0.25), interval: run.scale(0.1, 1) });
    await run.every(interval, async () => {
      const asPerson = (typed: string, person: number): string =>
        login(typed).replace(`cn=${user}`, `cn=person${person}`);
      const person = run.random.below(200);
      if (run.chance(wrongShare)) await application.attempt(asPerson(`${password}x`, person));
      await application.sh(asPerson(password, person));
    });
    run.expectLogins(application, { wrong: [0], right: [10] });
  }),
];
