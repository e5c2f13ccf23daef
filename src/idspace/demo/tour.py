"""`idspace demo`: the commands that a user would type, run on simulated walkers."""

import shlex
from collections.abc import Callable
from contextlib import chdir
from importlib.util import find_spec
from pathlib import Path

from idspace.demo.files import WALKERS, can_film, write_files
from idspace.errors import IdspaceError, reading

MARKER = "SIMULATED.txt"
NOTICE = "The people here are simulated. They show how idspace works, and say nothing about its accuracy."
REPLACED = "walks.db", "videos.db", "walk.png", "report.html"


def tour(folder: Path, run: Callable[[list[str]], int]) -> None:
    """`run` carries out one command line."""

    def step(words: str, *commands: str) -> None:
        print(f"\n{words}")
        for command in commands:
            print(f"$ idspace {command}", flush=True)
            if run(shlex.split(command)) == 2:
                raise IdspaceError(f"the demo stopped at: idspace {command}")

    _prepare(folder)
    print(f"{NOTICE}\n$ cd {shlex.quote(str(folder))}")
    with chdir(folder):
        write_files()
        step("Enroll a folder that has a folder of BVH walks for each person.", "enroll walks.db walks")
        step("Name new walks of two of them, and of a stranger.", "identify walks.db new --top 2")
        step("Check one claim.", f"verify walks.db {WALKERS[0]} new/{WALKERS[0]}.bvh")
        if can_film():
            step("The same from video.", "enroll videos.db videos", "identify videos.db new.mp4 --top 2")
        else:
            print("\nThe video step is left out: it needs the `vision` extra.")
        compare = "evaluate walks --method default --method mmc-paper --method preis"
        if find_spec("matplotlib") and find_spec("jinja2"):
            step("Draw what idspace sees.", f"inspect new/{WALKERS[0]}.bvh --picture walk.png")
            step("Compare methods, and write a report.", f"{compare} --report report.html")
            print(f"\nOpen {folder / 'report.html'} and {folder / 'walk.png'}.")
        else:
            step("Compare methods. Pictures and the report need the `report` extra.", compare)
    print(NOTICE)


def _prepare(folder: Path) -> None:
    """Use a new or empty folder, or start again in an earlier demo's."""
    with reading(folder):
        folder.mkdir(parents=True, exist_ok=True)
        if any(folder.iterdir()) and not (folder / MARKER).exists():
            raise IdspaceError("the folder holds other files: name a new or empty one", folder)
        (folder / MARKER).write_text(f"{NOTICE}\nThe next demo replaces {', '.join(REPLACED)}.\n")
        for name in REPLACED:
            (folder / name).unlink(missing_ok=True)
