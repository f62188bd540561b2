import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";

/** The run's folder, which is the only place on the disk that it can write to. */
export const OUTPUT = "/run/output";
const HOME = "/srv/root";

// Servers find their stock configuration, accounts and log paths, but whatever they change is kept in memory.
const MOUNTS = `
mount -t tmpfs -o mode=755 lab /run
mkdir -p ${OUTPUT} /run/lock /run/commands /run/dev
mount --bind "$1" ${OUTPUT}
for folder in etc var tmp; do
  mkdir -p /run/layers/$folder /run/layers/$folder.work
  chmod --reference=/$folder /run/layers/$folder
  mount -t overlay -o lowerdir=/$folder,upperdir=/run/layers/$folder,workdir=/run/layers/$folder.work lab /$folder
done
for folder in /srv /var/log /run/dev; do mount -t tmpfs -o mode=755 lab $folder; done

# A /dev of its own, so that /dev/log is the run's syslog and not the machine's.
cd /dev
cp -a null zero full random urandom tty net fd stdin stdout stderr /run/dev
cd /run/dev
mkdir -m 1777 shm pts
mount -t devpts -o newinstance,ptmxmode=666 lab pts
ln -s pts/ptmx ptmx
mount --rbind /run/dev /dev
mount -o remount,bind,ro /

# No program sees the machine's users, their settings or its resolver.
mkdir -m 700 ${HOME}
awk -F: -v OFS=: '$3 == 0 { $6 = "${HOME}" } $3 < 1000 || $3 == 65534' /etc/passwd > /run/passwd
cp /run/passwd /etc/passwd
rm -f /etc/resolv.conf /etc/gitconfig /etc/pip.conf /etc/environment
touch /etc/environment
echo "nameserver 127.0.0.1" > /etc/resolv.conf
printf '127.0.0.1 localhost\\n::1 localhost\\n127.0.1.1 host.lab.test host\\n' > /etc/hosts
ln -sf /usr/share/zoneinfo/UTC /etc/localtime
hostname host`;

export function enterSandbox(folder: string): void {
  execFileSync("sh", ["-ec", MOUNTS, "sh", folder]);
  process.env.HOME = HOME;
  process.chdir(HOME);
}

/** Writes a file that all the run's hosts see, and gives its path. Text loses the indentation of its lines. */
export function put(path: string, content: string | Uint8Array, mode = 0o644): string {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, typeof content === "string" ? `${content.replace(/^ +/gm, "")}\n` : content, { mode });
  return path;
}

/** The named groups of each match in a file. */
export function matches(path: string, pattern: RegExp): Record<string, string>[] {
  return [...readFileSync(path, "utf8").matchAll(pattern)].map(({ groups }) => ({ ...groups }));
}
