import { SERVER } from "../rig/network.ts";
import { sshClientScenarios } from "../stories/ssh-clients.ts";

// FFmpeg reads sftp:// addresses through libssh.
export const packages = ["ffmpeg"];

export const scenarios = sshClientScenarios(async (run, { port, user, key, home }) => {
  await run.server.sh(`rm .ssh/config; ffmpeg -v error -f lavfi -i sine=duration=1 ${home}/call.wav`);
  const file = `${SERVER}:${port}${home}/call.wav`;
  return (password) =>
    `ffprobe -v error ${password ? `sftp://${user}:${password}@${file}` : `-private_key ${key} sftp://${user}@${file}`}`;
});
