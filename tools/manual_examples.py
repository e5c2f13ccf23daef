"""Run the manual's examples, and rewrite the outputs and pictures that it shows.

    python tools/manual_examples.py [PAGE...]

An example is one of these:

- A `console` block of commands that start with `$ idspace`, each followed by its output. A command that
  gives another status than 0 ends in a comment such as `# exit status 2`.
- A `python` block. If it prints, an `output` block follows it.

The examples of a page run in order, in a fresh copy of the demo's files, and without the networks.
tests/test_docs.py runs them in the same way, and compares.
"""

import io
import math
import os
import re
import shlex
import shutil
import sys
import warnings
from contextlib import chdir, redirect_stderr, redirect_stdout
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

from idspace.cli import main as run_idspace
from idspace.demo.files import write_files
from idspace.networks import FOLDER_VARIABLE

ROOT = Path(__file__).resolve().parents[1]
PAGES = [*sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("docs/**/*.md"))]

EXAMPLE = re.compile(
    r"^```console\n(?P<commands>\$ .*?)^```\n"
    r"|^```python\n(?P<code>.*?)^```\n(?:\n```output\n.*?^```\n)?",
    re.MULTILINE | re.DOTALL,
)
PICTURE = re.compile(r"!\[[^]]*\]\(([^)]+)\)")
NUMBER = re.compile(r"((?<![\d.])-?\d+(?:\.\d+)?)")

# A decimal number may differ by the larger of these, since it depends on the machine and the libraries.
RELATIVE_TOLERANCE = 0.1
TOLERANCE_IN_LAST_DIGIT = 15
# A whole number may differ by this share. That holds counts under 50 exact, and lets a box move by a pixel.
WHOLE_NUMBER_TOLERANCE = 0.02


def with_real_outputs(text: str, folder: Path) -> str:
    """Run the examples of a page in `folder`, and give its text with the outputs that they had."""
    variables = {"__name__": "__main__"}  # A Python example can use the variables of those above it.

    def run(example: re.Match[str]) -> str:
        if example["commands"]:
            commands = re.findall(r"^\$ (.*)", example["commands"], re.MULTILINE)
            transcript = "".join(f"$ {command}\n{output_of_command(command)}" for command in commands)
            return f"```console\n{transcript}```\n"
        with redirect_stdout(io.StringIO()) as printed:
            exec(example["code"], variables)
        output = f"\n```output\n{printed.getvalue()}```\n" if printed.getvalue() else ""
        return f"```python\n{example['code']}```\n{output}"

    with chdir(folder), patch.dict(os.environ, {FOLDER_VARIABLE: str(folder / "no-networks")}):
        return EXAMPLE.sub(run, text)


def output_of_command(command: str) -> str:
    """Run one command, and give both of its streams as a terminal shows them."""
    line, _, shown_status = command.partition("# exit status")
    program, *arguments = shlex.split(line)
    if program != "idspace":
        raise ValueError(f"an example can run only idspace: {command}")
    with redirect_stdout(io.StringIO()) as output, redirect_stderr(output), warnings.catch_warnings():
        # pytest shows these, but Python hides them from a user.
        warnings.simplefilter("ignore", DeprecationWarning)
        warnings.simplefilter("ignore", PendingDeprecationWarning)
        warnings.simplefilter("ignore", ResourceWarning)
        status = run_idspace(arguments)
    if status != int(shown_status or 0):
        raise RuntimeError(f"{command} gave status {status}:\n{output.getvalue()}")
    return output.getvalue()


def lines_agree(shown: str, real: str) -> bool:
    """Whether two lines have the same words, and about the same numbers."""
    shown_parts, real_parts = NUMBER.split(shown), NUMBER.split(real)
    shown_words, real_words = ([text.split() for text in parts[::2]] for parts in (shown_parts, real_parts))
    return shown_words == real_words and all(
        map(numbers_agree, shown_parts[1::2], real_parts[1::2], strict=True)
    )


def numbers_agree(shown: str, real: str) -> bool:
    decimals = max(len(number.partition(".")[2]) for number in (shown, real))
    if not decimals:
        return math.isclose(int(shown), int(real), rel_tol=WHOLE_NUMBER_TOLERANCE)
    tolerance = TOLERANCE_IN_LAST_DIGIT / 10**decimals
    return math.isclose(float(shown), float(real), rel_tol=RELATIVE_TOLERANCE, abs_tol=tolerance)


def refresh(page: Path, folder: Path) -> None:
    """Rewrite the outputs on `page`, and replace each of its pictures that an example has drawn."""
    text = with_real_outputs(page.read_text("utf-8"), folder)
    page.write_text(text, "utf-8")
    for link in PICTURE.findall(text):
        drawn = folder / Path(link).name
        if drawn.exists():
            shutil.copy(drawn, page.parent / link)


def main() -> None:
    pages = [Path(name) for name in sys.argv[1:]] or PAGES
    with TemporaryDirectory() as demo:
        with chdir(demo):
            write_files()
        for page in pages:
            if EXAMPLE.search(page.read_text("utf-8")):
                print(os.path.relpath(page))
                with TemporaryDirectory() as folder:
                    shutil.copytree(demo, folder, dirs_exist_ok=True)
                    refresh(page, Path(folder))


if __name__ == "__main__":
    main()
