"""Follow the guide as a reader would, and keep the pictures that its examples save.

The tests use `follow` to check the output that the manual shows.
"""

import contextlib
import doctest
import re
import shlex
import shutil
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from matplotlib import pyplot

from softeval.cli import main

HERE = Path(__file__).resolve().parent
PAGES = sorted((HERE.parent / "guide").glob("*.md"))
IRIS = HERE.parent.parent / "examples" / "iris"
BLOCK = re.compile(r"^```(\w+)\n(.*?)^```", re.DOTALL | re.MULTILINE)
COMMAND = re.compile(r"^\$ softeval (.*)\n((?:(?!\$ ).*\n)*)", re.MULTILINE)
PICTURE = re.compile(r"!\[[^]]*\]\(\.\./figures/(.+?)\)")


def steps(language: str, block: str) -> Iterator[doctest.Example]:
    """What a block asks the reader to do. One of Python or TOML is a file, named in a comment."""
    if language == "pycon":
        yield from doctest.DocTestParser().get_examples(block)
    elif language == "console":
        for command, output in COMMAND.findall(block):
            yield doctest.Example(f"assert _main({shlex.split(command)}) == 0", output)
    elif language in ("python", "toml"):
        name = block.partition("\n")[0].removeprefix("# ")
        yield doctest.Example(f"_ = _Path({name!r}).write_text({block!r}, 'utf-8')", "")


def follow(blocks: list[tuple[str, str]], folder: Path) -> str:
    """Run the blocks in a copy of examples/iris, and describe any output that is not as shown."""
    examples = [step for block in blocks for step in steps(*block)]
    test = doctest.DocTest(examples, {"_main": main, "_Path": Path}, "manual", None, None, None)
    flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
    failures: list[str] = []
    shutil.copytree(IRIS, folder, dirs_exist_ok=True)
    pyplot.switch_backend("agg")
    sys.path.insert(0, str(folder))
    try:
        with contextlib.chdir(folder):
            doctest.DocTestRunner(verbose=False, optionflags=flags).run(test, out=failures.append)
    finally:
        sys.path.remove(str(folder))
        pyplot.close("all")
    return "".join(failures)


def redraw(page: Path) -> None:
    text = page.read_text(encoding="utf-8")
    with tempfile.TemporaryDirectory() as folder:
        if failures := follow(BLOCK.findall(text), Path(folder)):
            sys.exit(f"{page.name} does not show what its examples print:\n{failures}")
        for name in PICTURE.findall(text):
            shutil.copy(Path(folder, name), HERE)


if __name__ == "__main__":
    for page in map(Path, sys.argv[1:] or PAGES):
        redraw(page)
