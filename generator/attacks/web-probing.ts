import { Connection } from "../connection.ts";
import type { Host, Scene } from "../scene.ts";

const SOUGHT = [".env", ".git/config", "backup.sql", "phpmyadmin/", "config.php.bak", "wp-login.php"];
const FOLDERS = ["", "old/", "app/", "dev/", "site/", "new/", "web/"];

export const SOUGHT_PATHS = FOLDERS.flatMap((folder) => SOUGHT.map((file) => `/${folder}${file}`));

export const INJECTIONS = [
  "1' OR '1'='1",
  "1 UNION SELECT name,password FROM users--",
  "1' AND SLEEP(5)-- -",
  "<script>alert(1)</script>",
  "../../../../etc/passwd",
  ";cat /etc/shadow",
  '"><img src=x onerror=alert(2)>',
  "1'; DROP TABLE orders--",
];

/** Whole requests, each of which the server answers with `status`. */
function askFor(scene: Scene, server: Host, client: Host, targets: readonly string[], status: string): void {
  const connection = new Connection(scene, client, { host: server, port: 80 }, 0, { roundTrip: 0.04 });
  const response = `HTTP/1.1 ${status}\r\nContent-Length: 0\r\n\r\n`;
  for (const target of targets) {
    const request = `GET ${target} HTTP/1.1\r\nHost: shop.example\r\nUser-Agent: curl/8.5.0\r\nAccept: */*\r\n\r\n`;
    connection.request(request.length, request).respond(response.length, response).wait(scene.between(0.5, 1.5));
  }
  connection.close();
}

export function webScan(scene: Scene, server: Host, scanner: Host): void {
  askFor(scene, server, scanner, SOUGHT_PATHS, "404 Not Found");
}

export function webAttack(scene: Scene, server: Host, attacker: Host): void {
  const targets = INJECTIONS.map((injection) => `/item?id=${encodeURIComponent(injection)}`);
  askFor(scene, server, attacker, targets, "200 OK");
}
