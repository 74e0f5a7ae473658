"""A child process whose output is awaited line by line, always with a deadline."""

import os
import select
import signal
import subprocess
import tempfile
import time

# Only a failing test waits this long, so it can allow for a sanitizer on a crowded machine.
PATIENCE = 90


def wait_until(condition, what):
    """For changes that announce themselves on no descriptor."""
    deadline = time.monotonic() + PATIENCE
    while not (value := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.005)
    return value


class Process:
    """Runs in a session of its own, so that it never finds the terminal that pytest runs on."""

    def __init__(self, command, env=None, **options):
        self.command = [str(word) for word in command]
        self.lines = []
        self._pending = b""
        self._stderr = tempfile.TemporaryFile("ab+")  # noqa: SIM115 (see close)
        self._popen = subprocess.Popen(
            self.command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._stderr,
            env=env,
            bufsize=0,
            start_new_session=True,
            **options,
        )
        self.pid = self._popen.pid

    @property
    def stderr(self):
        size = os.fstat(self._stderr.fileno()).st_size
        return os.pread(self._stderr.fileno(), size, 0).decode(errors="replace")

    @property
    def stdout(self):
        """What has been read so far."""
        return "\n".join(self.lines)

    @property
    def status(self):
        """None while it runs."""
        return self._popen.poll()

    def __repr__(self):
        return f"{self.command} (status {self.status})\n{self.stdout[-2000:]}\n{self.stderr}"

    def read_line(self):
        """The next line, or None at the end."""
        while b"\n" not in self._pending:
            assert select.select([self._popen.stdout], [], [], PATIENCE)[0], f"silent: {self!r}"
            more = self._popen.stdout.read(65536)
            if not more:
                return None
            self._pending += more
        line, self._pending = self._pending.split(b"\n", 1)
        self.lines.append(line.decode(errors="replace"))
        return self.lines[-1]

    def write_line(self, line):
        self._popen.stdin.write(line.encode() + b"\n")

    def signal(self, number):
        self._popen.send_signal(number)

    def finish(self):
        """Closes its input, reads the rest and waits for it to exit."""
        self._popen.stdin.close()
        while self.read_line() is not None:
            pass
        self._popen.wait(PATIENCE)
        return self

    def close(self):
        """Ends it, and fails the test if a sanitizer spoke."""
        if self._stderr.closed:
            return
        if self.status is None:
            os.killpg(self.pid, signal.SIGKILL)  # with whatever a wrapper has started
        self._popen.wait()
        report = self.stderr
        for stream in self._popen.stdin, self._popen.stdout, self._stderr:
            stream.close()
        assert "Sanitizer" not in report and "runtime error:" not in report, report
