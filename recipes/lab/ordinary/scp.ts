import { put } from "../rig/sandbox.ts";
import { scenario } from "../scenario.ts";
import { makeFiles } from "../servers/files.ts";
import { sshd } from "../servers/ssh.ts";
import { IN_NEW_FOLDER, routine } from "../stories/routine.ts";

export const packages = ["openssh-client"];

export const scenarios = [
  scenario("file-by-file", sshd, { runs: 3 }, (run, { target }) => {
    makeFiles(run, "out", run.whole(8, 30), 100_000);
    return routine(run, `for file in out/*; do scp ${run.pick(["", "-O"])} $file ${target}:; done`, {
      every: [15, 40],
    });
  }),
  scenario("sftp-polling", sshd, { runs: 3, longRuns: 1 }, (run, { target, home }) => {
    makeFiles(run, `${home}/inbox`, run.whole(1, 6), 30_000);
    const batch = put("/srv/batch", "ls -l inbox\nget inbox/*\n-get inbox/done");
    return routine(run, `${IN_NEW_FOLDER} sftp -b ${batch} ${target}`, { every: [1, 6], mostClients: 3 });
  }),
  scenario("large-backup", sshd, { snapLength: 256 }, async (run, { target }) => {
    const client = await run.client();
    await client.sh("head -c 40M /dev/urandom > backup");
    await client.runFor(run.seconds, `scp -l ${run.whole(4000, 60_000)} backup ${target}:`);
    run.expectPackets("tcp and greater 1000", 300);
  }),
];
