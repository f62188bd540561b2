import { sshClientScenarios } from "../stories/ssh-clients.ts";

export const packages = ["putty-tools"];

export const scenarios = sshClientScenarios(async (run, { port, target, key }) => {
  await run.server.sh(`puttygen ${key} -o key.ppk`);
  const hostKeys = await run.server.sh(`cat /srv/host_*.pub | ssh-keygen -lf - | awk '{ printf "-hostkey %s ", $2 }'`);
  return (password) =>
    `plink -batch ${hostKeys} -P ${port} ${password ? `-pw ${password}` : "-i key.ppk"} ${target} uptime`;
});
