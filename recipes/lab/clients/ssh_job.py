"""One command over paramiko, with a key file or else a password."""
import os, sys
import paramiko

host, port, user, secret = sys.argv[1:]
client = paramiko.SSHClient()
client.set_missing_host_key_policy(paramiko.AutoAddPolicy())
credential = {"key_filename" if os.path.exists(secret) else "password": secret}
client.connect(host, int(port), user, look_for_keys=False, **credential)
print(client.exec_command("uptime")[1].read().decode())
client.close()
