import { SERVER } from "../rig/network.ts";
import { put } from "../rig/sandbox.ts";
import { scenario } from "../scenario.ts";
import { makeFiles } from "../servers/files.ts";
import { bareHost } from "../servers/plain.ts";
import { sshd } from "../servers/ssh.ts";
import { IN_NEW_FOLDER, routine } from "../stories/routine.ts";

export const packages = ["rsync"];

export const scenarios = [
  scenario("over-ssh", sshd, { runs: 3, longRuns: 1 }, (run, { target }) => {
    makeFiles(run, "site", run.whole(20, 300), 20_000);
    return routine(run, `date > site/file$((RANDOM % 20)).bin; rsync -az site ${target}:`, { every: [1, 6] });
  }),
  scenario("mirror-from-daemon", bareHost, { runs: 3, snapLength: 256 }, async (run) => {
    const port = run.port("rsync", 873, [8873]);
    makeFiles(run, "/srv/mirror", run.whole(30, 300), 40_000);
    const settings = put("/srv/rsyncd.conf", "[mirror]\npath = /srv/mirror");
    await run.server.serve(`rsync --daemon --no-detach --port ${port} --config ${settings}`, { ready: port });
    await routine(run, `${IN_NEW_FOLDER} rsync -a rsync://${SERVER}:${port}/mirror .`, {
      every: [5, 20],
      mostClients: 4,
    });
  }),
];
