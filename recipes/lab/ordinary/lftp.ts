import { SERVER } from "../rig/network.ts";
import type { Run } from "../rig/run.ts";
import { type LoginService, scenario } from "../scenario.ts";
import { makeFiles } from "../servers/files.ts";
import { FTP_HOME, vsftpd } from "../servers/ftp.ts";
import { loginScenarios } from "../stories/mishaps.ts";
import { IN_NEW_FOLDER, routine } from "../stories/routine.ts";

export const packages = ["lftp"];

const lftp = ({ port, user }: LoginService, password: string, command = "ls"): string =>
  `lftp -c 'set net:max-retries 1; open -p ${port} -u ${user},${password} ${SERVER}; ${command}'`;

/** Each file takes a connection to a new port. */
function mirror(run: Run, ftp: LoginService): Promise<void> {
  const { files, parallel, upload } = run.note({
    files: run.whole(40, 150) * (run.network.path.roundTripMs > 30 ? 1 : 4),
    parallel: run.whole(2, 8),
    upload: run.chance(0.4),
  });
  makeFiles(run, upload ? "/srv/outbox" : `${FTP_HOME}/outbox`, files, 30_000);
  const command = `mirror -P ${parallel} ${upload ? "-R --transfer-all /srv/outbox" : ""} outbox`;
  run.expectPackets(`not port ${ftp.port} and tcp`, 5 * files);
  return routine(run, `${IN_NEW_FOLDER} ${lftp(ftp, ftp.password, command)}`, { every: [20, 60] });
}

export const scenarios = [vsftpd(), vsftpd("starttls")].flatMap((server) => [
  scenario(`${server.name}-many-files`, server, { runs: 3 }, mirror),
  ...loginScenarios(server, lftp),
]);
