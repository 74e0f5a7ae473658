"""A shell command on a pseudo-terminal, with a user at the keyboard."""

import io
import shlex
import termios

import pexpect

from .process import PATIENCE, wait_until

FINGER_PROMPT = r"(Press|Swipe) [^\n]* the reader for [^\n]*\n"
PASSWORD_PROMPT = r"[Pp]assword( for \w+)?: $"

# Afterwards the shell reads a line, as it would a command, to show what was left for it.
SCRIPT = """
echo ready; read -r go
{}
echo "status=$?."
read -r line
echo "next=[$line]"
"""


class Terminal:
    def __init__(self, machine, command, wrapper=(), typed_ahead=""):
        script = command if isinstance(command, str) else shlex.join(map(str, command))
        program, *arguments = [*machine.prefix, *wrapper, "sh", "-c", SCRIPT.format(script)]
        self._screen = io.StringIO()
        self._child = pexpect.spawn(
            program, arguments, env=machine.env, timeout=PATIENCE, encoding="utf-8", use_poll=True
        )
        self._child.logfile_read = self._screen
        self._child.delaybeforesend = None
        self._child.ptyproc.delayafterclose = 0.01
        machine.cleanup.callback(self._close)
        self.expect("ready\r\n")
        self._found_modes = self.modes
        self.type("\n" + typed_ahead)

    @property
    def screen(self):
        return self._screen.getvalue()

    @property
    def modes(self):
        return termios.tcgetattr(self._child.child_fd)

    def await_echo_off(self):
        wait_until(lambda: not self.modes[3] & termios.ECHO, "echo to go off")

    def type(self, keys):
        self._child.send(keys)

    def expect(self, pattern):
        """Fails as soon as the command ends without having shown it."""
        found = self._child.expect([pattern, r"status=\d+\.", pexpect.EOF, pexpect.TIMEOUT])
        assert found == 0, f"no {pattern!r} in {self.screen!r}"
        return self._child.match

    def await_touch(self):
        self.expect(FINGER_PROMPT)

    def give_password(self, password):
        self.expect(PASSWORD_PROMPT)
        self.await_echo_off()
        self.type(password + "\n")

    def finish(self, left_for_shell=""):
        """The command's status, once it has left the terminal as it was found."""
        status = int(self.expect(r"status=(\d+)\.")[1])
        assert self.modes == self._found_modes
        self.type("\n")
        assert self.expect(r"next=\[(.*)\]")[1] == left_for_shell
        return status

    def _close(self):
        self._child.close(force=True)
        assert "Sanitizer" not in self.screen and "runtime error:" not in self.screen, self.screen
