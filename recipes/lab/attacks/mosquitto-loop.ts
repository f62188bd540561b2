import { SERVER } from "../rig/network.ts";
import { mosquitto } from "../servers/mqtt.ts";
import { guessing, inLoop } from "../stories/guessing.ts";

export const packages = ["mosquitto-clients"];

export const scenarios = guessing(mosquitto, ["fast", "spray", "steady"], (batch) =>
  inLoop(batch, `mosquitto_pub -h ${SERVER} -p ${batch.service.port} -u $user -P $password -t test -n`),
);
