"""To its parent and to a terminal, prof run looks like the command itself.

Usage: signals.py CASE PROF GUEST
"""
import os
import pty
import re
import select
import shutil
import signal
import subprocess
import sys
import tempfile
import time

CASE, PROF, GUEST = sys.argv[1:]
RUN = [PROF, "run", "-o", "s", "--"]


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline, "it did not come true in a minute"
        time.sleep(0.01)


def state(pid):
    try:
        with open(f"/proc/{pid}/stat") as file:
            return file.read().rpartition(")")[2].split()[0]
    except (FileNotFoundError, ProcessLookupError):
        return "Z"


def start(*command):
    process = subprocess.Popen(RUN + list(command), stdout=subprocess.PIPE, text=True,
                               start_new_session=True)
    return process, int(process.stdout.readline().split()[1])


def check_delivery():
    """Each signal arrives once, be it for the process or for its group."""
    process, _ = start(GUEST, "signals")
    # Real-time signals queue, so one that is passed on as well would show.
    for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP, signal.SIGUSR1, signal.SIGCHLD,
                   signal.SIGTSTP, signal.SIGWINCH, signal.SIGRTMIN, signal.SIGRTMIN + 1):
        os.kill(process.pid, number)
        assert process.stdout.readline() == f"got {number:d} 0\n"
    for _ in range(20):
        os.killpg(process.pid, signal.SIGRTMIN)
        assert process.stdout.readline() == f"got {signal.SIGRTMIN:d} 0\n"
    subprocess.run(["/bin/kill", "-q", "42", "-s", "USR2", str(process.pid)], check=True)
    assert process.stdout.readline() == f"got {signal.SIGUSR2:d} 42\n"
    os.kill(process.pid, signal.SIGRTMAX)
    assert process.stdout.read() == f"got {signal.SIGRTMAX:d} 0\n"
    assert process.wait() == 0


def check_deaths():
    """The parent sees the signal itself, not a status of 128 and more."""
    for number in signal.SIGTERM, signal.SIGINT, signal.SIGKILL:
        for kills_command in False, True:
            process, command = start("sh", "-c", "echo ready $$; exec sleep 100")
            os.kill(command if kills_command else process.pid, number)
            assert process.wait() == -number
            wait_until(lambda: state(command) == "Z")


def check_stops():
    process, command = start("sh", "-c", "echo ready $$; exec sleep 100")
    for stopped, continued in (process.pid, process.pid), (command, process.pid), (command, command):
        os.kill(stopped, signal.SIGSTOP)
        wait_until(lambda: state(command) == state(process.pid) == "T")
        os.kill(continued, signal.SIGCONT)
        wait_until(lambda: state(command) == state(process.pid) == "S")
    process.terminate()
    assert process.wait() == -signal.SIGTERM


def check_groups():
    """The command leads the job, and what is done to the job is done to its children too."""
    script = "sleep 100 & echo ready $!; "
    process, child = start("sh", "-c", script + "kill -TERM -$$; wait")
    assert process.wait() == -signal.SIGTERM
    wait_until(lambda: state(child) == "Z")

    process, child = start("sh", "-c", script + "wait")
    os.killpg(process.pid, signal.SIGSTOP)
    wait_until(lambda: state(child) == "T")
    os.killpg(process.pid, signal.SIGCONT)
    wait_until(lambda: state(child) == state(process.pid) == "S")
    os.killpg(process.pid, signal.SIGKILL)
    assert process.wait() == -signal.SIGKILL
    wait_until(lambda: state(child) == "Z")

    process, child = start("sh", "-c", script + "wait")
    process.kill()
    process.wait()
    subprocess.run([PROF, "info", "s"], capture_output=True)
    wait_until(lambda: state(child) == "S")
    os.kill(child, signal.SIGKILL)


class Terminal:
    def __init__(self):
        self.shell, self.master = pty.fork()
        if not self.shell:
            os.execvpe("bash", ["bash", "--norc", "--noediting", "-i"],
                       dict(os.environ, PS1="prompt>", LC_ALL="C", HISTFILE=""))
        self.text = ""
        self.expect("prompt>")

    def type(self, text):
        os.write(self.master, text.encode())

    def expect(self, pattern):
        while not (match := re.search(pattern, self.text)):
            assert select.select([self.master], [], [], 60)[0], f"no {pattern} in {self.text!r}"
            self.text += os.read(self.master, 4096).decode()
        self.text = self.text[match.end():]
        return match

    def status(self):
        self.expect("prompt>")
        self.type("echo status=$?\n")
        return int(self.expect(r"status=(\d+)\r\nprompt>")[1])


def check_terminal():
    terminal = Terminal()
    # timeout makes itself the leader of a group.
    for before, after in ("", ""), ("timeout 100", ""), ("", "| cat"):
        terminal.type(f"{' '.join(RUN)} {before} sh -c 'echo pid=$$; exec sed -u s/^/read=/' {after}\n")
        command = int(terminal.expect(r"pid=(\d+)\r")[1])
        terminal.type("one\n")
        terminal.expect("read=one")
        terminal.type("\x1a")
        terminal.expect("Stopped")
        # Until sed has acted on a signal, it may still take what is typed for the shell.
        wait_until(lambda: state(command) == "T")
        assert terminal.status() == 128 + signal.SIGTSTP
        terminal.type("fg\n")
        wait_until(lambda: state(command) == "S")
        terminal.type("two\n")
        terminal.expect("read=two")
        terminal.type("\x03")
        wait_until(lambda: state(command) == "Z")
        assert terminal.status() == 128 + signal.SIGINT
    # The rest of a pipeline keeps the terminal.
    terminal.type(f"{' '.join(RUN)} timeout 100 echo pid=1 | (cat; sed 's/^/read=/; q' </dev/tty)\n")
    terminal.expect("\npid=1\r")
    terminal.type("three\n")
    terminal.expect("read=three")
    assert terminal.status() == 0
    info = subprocess.run([PROF, "info", "s"], capture_output=True, text=True, check=True)
    assert re.search("complete +yes", info.stdout), info.stdout
    terminal.type("exit\n")
    os.waitpid(terminal.shell, 0)


# A test runner may have been started with some ignored.
for ignored in signal.SIGINT, signal.SIGTSTP, signal.SIGTTIN, signal.SIGTTOU:
    signal.signal(ignored, signal.SIG_DFL)
folder = tempfile.mkdtemp()
try:
    os.chdir(folder)
    globals()[f"check_{CASE}"]()
finally:
    # The recorder of a killed prof run may still be writing.
    shutil.rmtree(folder, ignore_errors=True)
