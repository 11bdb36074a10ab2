"""Print the tables of docs/appendix/benchmarks.md. Run it on an idle machine.

    python3 dev.py bench [NAME]...

Each NAME is a file bench_NAME.py beside this one; the default is all of them.
"""

import importlib
import os
import platform
import sys
from pathlib import Path

import numpy as np

NAMES = sorted(
    path.stem.removeprefix("bench_") for path in Path(__file__).parent.glob("bench_*.py")
)

if __name__ == "__main__":
    if unknown := set(sys.argv[1:]) - set(NAMES):
        sys.exit(f"no benchmark is named {min(unknown)!r}; use some of: {', '.join(NAMES)}")
    print(f"Python {platform.python_version()}, NumPy {np.__version__}, {os.cpu_count()} cores")
    for name in sys.argv[1:] or NAMES:
        print(f"\n## {name}\n", flush=True)
        importlib.import_module(f"bench_{name}").main()
