"""The installed `turnkeeper` command."""

import resource
import subprocess
import sys
from pathlib import Path

PROGRAM = Path(sys.executable).with_name("turnkeeper")


def cpu_seconds(arguments, **options):
    """Of one run, with the processes that it starts."""

    def spent():
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    before = spent()
    subprocess.run([PROGRAM, *arguments.split()], stdout=subprocess.DEVNULL, check=True, **options)
    return spent() - before
