"""The layers as `sam build` makes them, and Lambda's version of Python to run them with."""

import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path

OPT = Path("build/speed").absolute()
BUILDER = Path("build/tools/builder").absolute()
# The same releases of the same libraries, as they come.
STOCK_PACKAGES = BUILDER / "lib/python3.13/site-packages"


@cache
def built_packages() -> Path:
    shutil.rmtree(OPT, ignore_errors=True)
    for layer in ("SharedLayer", "EngineLayer"):
        command = ["make", "-s", f"build-{layer}", f"ARTIFACTS_DIR={OPT / layer}"]
        subprocess.run(command, stdout=sys.stderr, check=True)
        shutil.copytree(OPT / layer, OPT, dirs_exist_ok=True)
    return OPT / "python"


def launch(packages: Path, environment: dict[str, str], *arguments: str, **options):
    """Starts Python with nothing to import but `packages` and the checkout's entry points."""
    command = [(BUILDER / "bin/python").resolve(), "-S", *arguments]
    options = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True} | options
    return subprocess.Popen(command, env=environment | {"PYTHONPATH": str(packages)}, **options)
