import { scenario } from "../scenario.ts";
import { kerberos } from "../servers/kerberos.ts";
import { loginScenarios } from "../stories/mishaps.ts";
import { routine } from "../stories/routine.ts";

export const packages = ["krb5-user"];

export const scenarios = [
  ...loginScenarios(kerberos, undefined, { runs: 2 }),
  scenario("service-tickets", kerberos, { runs: 3 }, (run, { user, password }) => {
    const command = `export KRB5CCNAME=/tmp/tickets-$$; echo ${password} | kinit ${user}; kvno $(seq -f host/node%g ${run.whole(3, 20)})`;
    return routine(run, command, { every: [2, 10], mostClients: 8 });
  }),
];
