import { SERVER } from "../rig/network.ts";
import { sshClientScenarios } from "../stories/ssh-clients.ts";

// FFmpeg reads sftp:// addresses through libssh. It fails to log in with a key that it is given, so only passwords are used.
export const packages = ["ffmpeg"];

export const scenarios = sshClientScenarios(async (run, { port, user, home }) => {
  await run.server.sh(`rm .ssh/config; ffmpeg -v error -f lavfi -i sine=duration=1 ${home}/call.wav`);
  return (password) => `ffprobe -v error sftp://${user}:${password}@${SERVER}:${port}${home}/call.wav`;
}).filter(({ name }) => name !== "key-logins");
