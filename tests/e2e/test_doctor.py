"""btp-enroll --doctor finds each fault, says how to mend it, and changes nothing."""

import socket

from harness.stored import Stored, Tally, snapshot


def findings(machine, status):
    """What is not in order, as {check: its texts}."""
    before = snapshot(machine)
    doctor = machine.run_enroll("--doctor")
    assert doctor.status == status, doctor
    assert snapshot(machine) == before
    found = {}
    for event in doctor.named("check"):
        if event["status"] != "ok":
            assert event["remedy"], event
            text = "{status}: {message} {remedy}\n".format(**event)
            found[event["check"]] = found.get(event["check"], "") + text
    return found


def write_stack(machine, service, text):
    (machine.root / "etc/pam.d").mkdir(exist_ok=True)
    (machine.root / "etc/pam.d" / service).write_text(text)


def test_a_fresh_root_lacks_only_the_service_and_the_stack(machine):
    write_stack(machine, "sudo", "# auth sufficient pam_btp.so\nauth required pam_unix.so\n")
    found = findings(machine, 0)
    assert set(found) == {"service", "pam"}
    assert "systemctl enable" in found["service"] and "pam-auth-update" in found["pam"]


def test_a_sound_installation_has_no_findings(owner):
    write_stack(owner, "common-auth", "auth\t[success=2 default=ignore]\tpam_btp.so\n")
    (owner.root / "run/btp").mkdir(parents=True, exist_ok=True)
    (owner.root / "var/lib/fprint/alice").mkdir(parents=True)
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(str(owner.root / "run/btp/verify.sock"))
        listener.listen()
        assert findings(owner, 0) == {}


def test_warnings(owner):
    write_stack(owner, "sshd", "auth sufficient pam_btp.so\n")
    write_stack(owner, "login", "auth required /lib/security/pam_btp.so\n")
    write_stack(owner, "su", "auth sufficient pam_fprintd.so\n-auth sufficient pam_btp.so\n")
    prints = owner.root / "var/lib/fprint/alice/elan/0"
    prints.mkdir(parents=True)
    (prints / "7").write_text("FP3")
    Stored(owner).tally = Tally(misses=20)
    (owner.root / "dev").mkdir()
    (owner.root / "dev/tpmrm0").touch()

    found = findings(owner, 0)
    assert "sshd uses pam_btp, but that service may not" in found["pam"]
    assert "login demands a finger" in found["pam"] and "su uses pam_fprintd too" in found["pam"]
    assert "1 unprotected print" in found["fprintd"] and "fprintd-delete" in found["fprintd"]
    assert "locked out" in found["enrolments"]
    assert "not sealed" in found["sealing"]


def test_problems(owner):
    files = Stored(owner)
    files.records[0].write_bytes(b"BTPREC")
    owner.configure("[reader]\ndriver=vcom5s\n")
    found = findings(owner, 19)
    assert "No fingerprint reader" in found["reader"]
    assert "right-index-finger" in found["enrolments"] and "damaged" in found["enrolments"]

    owner.configure("[reader]\ndriver=vcom5s\nfoo=1\n")
    files.shelf.parent.chmod(0o777)
    files.host_key.chmod(0o644)
    found = findings(owner, 19)
    assert "line 3" in found["config"]
    assert "templates can be written" in found["permissions"]
    assert "host.key can be read" in found["sealing"]
