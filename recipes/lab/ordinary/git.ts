import { SERVER } from "../rig/network.ts";
import type { Run } from "../rig/run.ts";
import { scenario } from "../scenario.ts";
import { bareHost } from "../servers/plain.ts";
import { sshd } from "../servers/ssh.ts";
import { web } from "../servers/web.ts";
import { SITE } from "../servers/web-site.ts";
import { IN_NEW_FOLDER, routine } from "../stories/routine.ts";

export const packages = ["git"];

const COMMIT = "head -c $((RANDOM % 9000)) /dev/urandom > file$((RANDOM % 40)); git add .; git commit -qm Change";

function makeRepository(run: Run, path: string): Promise<string> {
  return run.server.sh(`git config --global user.name Lab; git config --global user.email git@lab.test
    git init -qb main work; cd work
    for n in $(seq ${run.whole(20, 100)}); do ${COMMIT}; done
    git clone -q --bare . ${path}; git -C ${path} update-server-info`);
}

export const scenarios = [
  scenario("push-and-fetch-over-ssh", sshd, { runs: 3 }, async (run, { target, home, user }) => {
    await makeRepository(run, `${home}/code.git`);
    await run.server.sh(`chown -R ${user} ${home}`);
    await routine(run, `cd work; git fetch ${target}:code.git; ${COMMIT}; git push ${target}:code.git main`, {
      every: [1, 8],
    });
  }),
  scenario("clone-over-http", web(), { runs: 3 }, async (run, { url }) => {
    await makeRepository(run, `${SITE}/code.git`);
    await routine(run, `${IN_NEW_FOLDER} git clone ${url}/code.git`, { every: [10, 30], mostClients: 3 });
  }),
  scenario("polling-the-daemon", bareHost, {}, async (run) => {
    const port = run.port("git", 9418);
    await makeRepository(run, "/srv/code.git");
    await run.server.serve("git daemon --export-all --base-path=/srv", { ready: port });
    await routine(run, `for job in $(seq ${run.whole(3, 30)}); do git ls-remote git://${SERVER}/code.git; done`, {
      every: [3, 15],
    });
  }),
];
