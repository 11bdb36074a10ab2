"""Run a task in a private environment, installing softeval there first.

    python3 dev.py demo       score the iris clusterings in examples/iris
    python3 dev.py test       run the tests; further arguments go to pytest
    python3 dev.py lint       run ruff, mypy and the check that imports run one way
    python3 dev.py docs       build the manual into build/manual
    python3 dev.py bench      run the benchmarks, or only those that are named
    python3 dev.py figures    redraw the figures and the table of measures in docs/

The environment is .devenv. Nothing is installed into the system's Python.
"""

import hashlib
import os
import subprocess
import sys
import tomllib
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".devenv"  # not .venv, which is the user's own, and which tox may write
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
IRIS = ["species", "fuzzy", "possibilistic", "rough", "three_way", "credal"]
FIGURES = ["guide", "gallery", "contests", "measure_table", "sampling_bias"]

# For each task: its dependency group, its folder, and the arguments of each Python run.
TASKS = {
    "demo": (None, "examples/iris", [["-m", "softeval", "compare", *(f"{n}.csv" for n in IRIS)]]),
    "test": ("test", ".", [["-m", "pytest", "-n", "auto", "--maxprocesses=4", "--dist=worksteal"]]),
    "lint": (
        "lint",
        ".",
        [
            ["-m", "ruff", "check"],
            ["-m", "ruff", "format", "--check"],
            ["-m", "mypy"],
            ["-c", "import importlinter.cli as cli; cli.lint_imports_command()"],
        ],
    ),
    "docs": ("docs", ".", [["-m", "sphinx", "-q", "-W", "--keep-going", "docs", "build/manual"]]),
    "bench": ("bench", ".", [["benchmarks/run.py"]]),
    "figures": ("figures", ".", [[f"docs/figures/{name}.py"] for name in FIGURES]),
}
# The tests fill the cores with processes, in which the libraries' threads would only wait.
TEST_THREADS = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}


def install(group: str | None) -> None:
    """Install softeval and a dependency group, unless this pyproject.toml has been already."""
    project = (ROOT / "pyproject.toml").read_bytes()
    stamp = ENVIRONMENT / f"installed-{group or 'softeval'}"
    fingerprint = hashlib.sha256(project + bytes(ROOT)).hexdigest()
    if PYTHON.exists() and stamp.exists() and stamp.read_text() == fingerprint:
        return
    print(f"Installing into {ENVIRONMENT} ...", file=sys.stderr)
    if not PYTHON.exists():
        venv.create(ENVIRONMENT, symlinks=os.name != "nt")
        # This may fail: Debian ships venv without ensurepip. Then the system's pip does the work.
        subprocess.run([PYTHON, "-m", "ensurepip"], capture_output=True)
    has_pip = subprocess.run([PYTHON, "-c", "import pip"], capture_output=True).returncode == 0
    pip = [PYTHON, "-m", "pip"] if has_pip else [sys.executable, "-m", "pip", "--python", PYTHON]
    # Older versions of pip cannot read dependency groups.
    extra = tomllib.loads(project.decode())["dependency-groups"][group] if group else []
    package = f"{ROOT}[all]" if group else ROOT
    subprocess.run([*pip, "install", "-q", "-e", package, *extra], check=True, stdout=sys.stderr)
    stamp.write_text(fingerprint)


def main(arguments: list[str]) -> int:
    if not arguments or arguments[0] not in TASKS:
        print(__doc__, file=sys.stderr)
        return 2
    group, folder, runs = TASKS[arguments[0]]
    try:
        install(group)
        environment = {**TEST_THREADS, **os.environ} if group == "test" else None
        for run in runs:
            command = [PYTHON, *run, *arguments[1:]]
            subprocess.run(command, cwd=ROOT / folder, env=environment, check=True)
    except subprocess.CalledProcessError as failure:
        return failure.returncode
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
