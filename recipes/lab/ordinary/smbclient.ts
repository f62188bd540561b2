import { SERVER } from "../rig/network.ts";
import { scenario } from "../scenario.ts";
import { makeFiles } from "../servers/files.ts";
import { SHARE, samba } from "../servers/samba.ts";
import { loginScenarios } from "../stories/mishaps.ts";
import { IN_NEW_FOLDER, routine } from "../stories/routine.ts";

export const packages = ["smbclient"];

export const scenarios = [
  ...loginScenarios(samba()),
  scenario("copying-a-folder", samba(), { runs: 4 }, (run, { user, password }) => {
    makeFiles(run, SHARE, run.whole(20, 120), 60_000);
    const command = `${IN_NEW_FOLDER} smbclient //${SERVER}/files -U ${user}%${password} -c 'prompt; mget *.bin; put file0.bin copy-'$$`;
    return routine(run, command, { every: [15, 40], mostClients: 3, prints: /putting file/ });
  }),
];
