"""Run a process and measure its wall time, peak memory and disk traffic. For Linux and macOS."""

import os
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from typing import IO

# A child's ru_maxrss starts at the size of the process that made it, and survives exec. So the command is
# forked from a bare interpreter, not from the caller, which may be large. That leaves a floor of a few MiB.
_LAUNCHER = """
import os, signal, sys, time
report, command = int(sys.argv[1]), sys.argv[2:]
os.set_inheritable(report, False)
start = time.perf_counter()
pid = os.fork()
if pid == 0:
    # Python ignores these two, and an ignored signal stays ignored across exec.
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
    try:
        os.execvp(command[0], command)
    except OSError as error:
        print(f"{command[0]}: {error.strerror}", file=sys.stderr, flush=True)
        os._exit(127)
_, status, usage = os.wait4(pid, 0)
wall = time.perf_counter() - start
code = os.waitstatus_to_exitcode(status)
cpu = usage.ru_utime + usage.ru_stime
os.write(report, f"{code} {wall} {cpu} {usage.ru_maxrss} {usage.ru_inblock} {usage.ru_oublock}".encode())
"""

_RSS_UNIT = 1 if sys.platform == "darwin" else 1024


@dataclass(frozen=True)
class Measurement:
    """What a process cost, with the children that it waited for."""

    seconds: float
    processor_seconds: float
    peak_rss: int
    """In bytes. Resident pages of mapped files count."""
    blocks_read: int
    """In blocks of 512 bytes on Linux. Reads served by the page cache do not count."""
    blocks_written: int

    @property
    def peak_mib(self) -> float:
        return self.peak_rss / 2**20

    def then(self, other: "Measurement") -> "Measurement":
        """The cost of this process followed by another: totals add up, and the higher peak stands."""
        return Measurement(
            self.seconds + other.seconds,
            self.processor_seconds + other.processor_seconds,
            max(self.peak_rss, other.peak_rss),
            self.blocks_read + other.blocks_read,
            self.blocks_written + other.blocks_written,
        )


def measure(
    command: Sequence[str | os.PathLike[str]],
    *,
    stdout: IO[bytes] | int | None = subprocess.DEVNULL,
    stderr: IO[bytes] | int | None = None,
) -> Measurement:
    """Run `command` to its end, and raise `subprocess.CalledProcessError` if it fails.

    Its output is dropped and its errors are shown, unless `stdout` or `stderr` is an open file.
    """
    arguments = [os.fspath(argument) for argument in command]
    read_end, write_end = os.pipe()
    with open(read_end, "rb") as report:
        try:
            subprocess.run(
                [sys.executable, "-I", "-S", "-c", _LAUNCHER, str(write_end), *arguments],
                stdin=subprocess.DEVNULL,
                stdout=stdout,
                stderr=stderr,
                pass_fds=[write_end],
                check=True,
            )
        finally:
            os.close(write_end)
        code, seconds, processor, rss, read, written = report.read().split()
    if int(code) != 0:
        raise subprocess.CalledProcessError(int(code), arguments)
    return Measurement(float(seconds), float(processor), int(rss) * _RSS_UNIT, int(read), int(written))
