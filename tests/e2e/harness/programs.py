"""Running btp-enroll and running PAM hosts."""

import json

from .process import Process


class Enroll(Process):
    """btp-enroll --json."""

    @property
    def events(self):
        return [json.loads(line) for line in self.lines]

    def named(self, name):
        return [event for event in self.events if event.get("event") == name]

    @property
    def failure(self):
        """The exit status and the last error's name."""
        errors = self.named("error")
        return self.status, errors[-1]["error"] if errors else None

    def await_touch(self):
        """True once the reader is ready; False if the program ends first."""
        while (line := self.read_line()) is not None:
            if json.loads(line).get("event") == "waiting":
                return True
        return False

    def feed(self, reader, images):
        """Touches whenever asked, until the program ends."""
        images = iter(images)
        while self.await_touch():
            image = next(images, None)
            assert image, f"asked for more touches than the test has: {self!r}"
            reader.touch(image)
        return self.finish()


class Login(Process):
    """btp-pam-host."""

    def said(self, kind):
        """The messages so far of one kind: info, error, prompt or result."""
        return [line.split(": ", 1)[1] for line in self.lines if line.startswith(kind + ": ")]

    @property
    def finger_prompts(self):
        return [line for line in self.lines if is_finger_prompt(line)]

    @property
    def result(self):
        assert self.said("result"), self
        return self.said("result")[-1]

    def await_touch(self):
        """True once it asks for a finger; False at a result or a password prompt."""
        while (line := self.read_line()) is not None:
            if is_finger_prompt(line):
                return True
            if line.startswith(("result: ", "prompt: ", "paused:")):
                break
        return False

    def feed(self, reader, images):
        """Touches once with each image, for as long as it asks."""
        for image in images:
            if not self.await_touch():
                break
            reader.touch(image)
        return self


def is_finger_prompt(line):
    return line.startswith(("info: Press ", "info: Swipe "))
