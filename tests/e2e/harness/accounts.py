"""Accounts, a PAM directory and a /run of the test's own, in a private mount namespace."""

import shutil

from . import build
from .process import Process

# Of machine.PASSWORD. The hash is cheap, to keep tests quick.
PASSWORD_HASH = "$5$test$zFFdlO9MKs117jv5REXH/7G3G/KK0oJ2K0dwYzuWYx9"
UIDS = {"alice": 61001, "bob": 61002}

SUDOERS = """\
Defaults !fqdn, !lecture, !syslog, timestamp_timeout=0
ALL ALL=(ALL:ALL) ALL
"""

MOUNTS = """
for top in etc usr; do
    [ ! -d "$3/$top" ] || mount -t overlay -o "lowerdir=/$top:$3/$top" overlay /$top
done
for name in passwd shadow group sudoers; do
    [ ! -e /etc/$name ] || mount --bind "$1/$name" /etc/$name
done
mount --bind "$2" /etc/pam.d
mount -t tmpfs -o mode=755 none /run
mount -t tmpfs -o mode=755 none /var/log
echo ready
exec cat
"""


class Accounts:
    """Moves all that the machine starts from now on into the namespace, with alice as its user."""

    def __init__(self, machine):
        self.machine = machine
        self.etc = machine.directory / "etc"
        self.etc.mkdir()
        self._accounts = {}
        for name, uid in {"root": 0, **UIDS}.items():
            self.add(name, uid)
        (self.etc / "sudoers").write_text(SUDOERS)
        (self.etc / "sudoers").chmod(0o440)
        unshare = ["unshare", "--mount", "--propagation", "private"]
        sources = [self.etc, machine.pam_d, build.HOSTS]
        holder = machine.spawn([*unshare, "sh", "-ec", MOUNTS, "sh", *sources])
        assert holder.read_line() == "ready", holder
        machine.prefix = ["nsenter", f"--mount=/proc/{holder.pid}/ns/mnt"]
        machine.user = "alice"
        # The build directory may be closed to other users.
        machine.pam_host = shutil.copy(build.PAM_HOST, machine.directory)
        machine.module = shutil.copy(build.MODULE, machine.directory)
        machine.witness = shutil.copy(build.WITNESS, machine.directory)

    def add(self, name, uid, password_hash=PASSWORD_HASH, expires=""):
        """Adds an account or replaces it. A hash that starts with ! is a locked password."""
        self._accounts[name] = uid, password_hash, expires
        self._write()

    def remove(self, name):
        del self._accounts[name]
        self._write()

    def _write(self):
        formats = {
            "passwd": "{0}:x:{1}:{1}::/:/bin/sh\n",
            "group": "{0}:x:{1}:\n",
            "shadow": "{0}:{2}:19000:0:99999:7::{3}:\n",
        }
        for file, line in formats.items():
            text = "".join(line.format(name, *rest) for name, rest in self._accounts.items())
            (self.etc / file).write_text(text)

    def become(self, name):
        """A wrapper that runs a command as that account."""
        uid = self._accounts[name][0]
        return ["setpriv", f"--reuid={uid}", f"--regid={uid}", "--clear-groups"]


def can_unshare():
    probe = Process(["unshare", "--mount", "true"])
    status = probe.finish().status
    probe.close()
    return status == 0
