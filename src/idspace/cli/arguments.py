"""The command line's grammar."""

import math
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable
from dataclasses import fields
from typing import Any

from idspace.kinds import kind_names
from idspace.kinds.options import ReadOptions

SOURCE = "a recording, a folder of them, or a CSV manifest with path, person and session columns"
METHOD = "default, mmc, klda, maksda, mkfd, maksda-paper, ...; parameters follow: maksda:k1=4,beta=1"
STATUS = "Exit status: 0 done; 1 some recordings failed; 2 nothing was done; 3 verify said no."


def parser() -> ArgumentParser:
    """The parser of every command. It gives `handler`, the module and the function that carry one out."""
    root = ArgumentParser("idspace", description="Recognise people by their walk or face.", epilog=STATUS)
    commands = root.add_subparsers(required=True, metavar="COMMAND", dest="command")
    for name, (handler, summary, add_arguments) in COMMANDS.items():
        description = f"{summary[0].upper()}{summary[1:]}."
        command = commands.add_parser(name, help=summary, description=description, epilog=STATUS)
        command.set_defaults(handler=handler)
        add_arguments(command)
    return root


def read_options(arguments: Namespace) -> dict[str, Any]:
    """The reading options that were given, as keyword arguments."""
    values = {each.name: getattr(arguments, each.name) for each in fields(ReadOptions)}
    return {name: value for name, value in values.items() if value is not None}


def _demo(command: ArgumentParser) -> None:
    command.add_argument(
        "folder", nargs="?", default="idspace-demo", metavar="FOLDER", help="default: %(default)s"
    )


def _pretrain(command: ArgumentParser) -> None:
    command.add_argument("model", metavar="MODEL", help="the file to write")
    _add_sources(command)
    _add_kind(command)
    command.add_argument(
        "--method",
        default="default",
        metavar="M",
        help="mmc, the default, or pcalda; parameters follow: mmc:ridge=0.01",
    )
    _add_reading(command)


def _enroll(command: ArgumentParser) -> None:
    _add_gallery(command)
    _add_sources(command)
    _add_kind(command)
    command.add_argument(
        "--person", metavar="NAME", help="whose they are; default: the manifest's or the folders' names"
    )
    command.add_argument("--method", metavar="M", help=METHOD)
    _add_pretrained(command)
    _add_reading(command)


def _identify(command: ArgumentParser) -> None:
    _add_gallery(command)
    _add_sources(command)
    command.add_argument(
        "--top", type=int, default=5, metavar="N", help="candidates to list; default: %(default)s"
    )
    _add_rate(command, "--fpir", "share of strangers who may be given a name")
    _add_all(command)
    command.add_argument(
        "--picture",
        metavar="FILE",
        help="draw boxes and names: on the first six (.png), or through a video (.mp4)",
    )
    _add_site(command)
    _add_json(command)
    _add_reading(command)


def _verify(command: ArgumentParser) -> None:
    _add_gallery(command)
    command.add_argument("person", metavar="PERSON")
    _add_sources(command)
    _add_rate(command, "--fmr", "share of other people who may match")
    _add_site(command)
    _add_json(command)
    _add_reading(command)


def _adapt(command: ArgumentParser) -> None:
    _add_gallery(command)
    command.add_argument("site", metavar="SITE", help="a name for the camera, room or day")
    _add_sources(command)
    _add_reading(command)


def _train(command: ArgumentParser) -> None:
    _add_gallery(command)
    command.add_argument("--method", metavar="M", help=METHOD)
    command.add_argument(
        "--unlabeled", metavar="SOURCE", help="recordings of anyone, for sda, ksda and maksda"
    )
    _add_reading(command)


def _list(command: ArgumentParser) -> None:
    _add_gallery(command)
    command.add_argument(
        "--recordings", action="store_true", help="list every recording, unlabelled ones too"
    )
    _add_json(command)


def _remove(command: ArgumentParser) -> None:
    _add_gallery(command)
    what = command.add_mutually_exclusive_group(required=True)
    what.add_argument("person", nargs="?", metavar="PERSON")
    what.add_argument(
        "--recording", metavar="R", help="its path, the end of that, or its id in `list --recordings`"
    )
    what.add_argument("--site", metavar="SITE")


def _inspect(command: ArgumentParser) -> None:
    _add_sources(command)
    _add_kind(command)
    command.add_argument("--picture", metavar="FILE.png", help="draw the first six")
    _add_all(command)
    _add_json(command)
    _add_reading(command)


def _evaluate(command: ArgumentParser) -> None:
    add = command.add_argument
    add("source", metavar="SOURCE", help="a folder with a folder for each person, or a manifest")
    add(
        "--probe", action="extend", nargs="+", default=[], metavar="SOURCE", help="probe sets, against SOURCE"
    )
    _add_kind(command)
    add("--method", action="append", default=[], metavar="M", help=f"repeatable: {METHOD}")
    _add_pretrained(command)
    protocols = "recordings, sessions, probes, mmc, mkfd, few-labels, unseen, open or cross-view"
    add("--protocol", metavar="P", help=f"{protocols}; parameters follow: mkfd:n=14")
    add("--paper", choices=["mmc", "maksda", "mkfd"], help="run that paper's whole comparison")
    sweep = "vary a parameter of the methods or the protocol"
    add("--sweep", action="append", type=_sweep, default=[], metavar="NAME=V1,V2", help=sweep)
    add("--transductive", action="store_true", help="also run with the probes as unlabelled data")
    add("--seed", type=_seed, default=0, help="default: %(default)s")
    add("--scores", metavar="FILE.csv", help="write the scores in bob's format, a file for each result")
    _add_report(command)
    _add_reading(command)


def _scores(command: ArgumentParser) -> None:
    command.add_argument("files", nargs="+", metavar="FILE", help="bob's CSV, or 2, 4 or 5 columns")
    command.add_argument("--distances", action="store_true", help="lower values mean more alike")
    _add_report(command)


def _networks(command: ArgumentParser) -> None:
    command.add_argument("action", nargs="?", choices=["get"], help="download those that are not in place")


# Each command's handler and summary, and what adds its arguments.
COMMANDS: dict[str, tuple[str, str, Callable[[ArgumentParser], None]]] = {
    "demo": ("analysis:demo", "tour the product on simulated walkers", _demo),
    "pretrain": ("analysis:pretrain", "learn a model from people who will not be enrolled", _pretrain),
    "enroll": ("gallery:enroll", "add recordings of people to a gallery", _enroll),
    "identify": ("gallery:identify", "say who is in each recording", _identify),
    "verify": ("gallery:verify", "say whether recordings are of a person", _verify),
    "adapt": ("gallery:adapt", "learn a site from unlabelled recordings made there", _adapt),
    "train": ("gallery:train", "train again on the stored samples", _train),
    "list": ("gallery:list_people", "list the enrolled people", _list),
    "remove": ("gallery:remove", "erase a person, a recording or a site", _remove),
    "inspect": ("analysis:inspect", "show what idspace makes of recordings", _inspect),
    "evaluate": ("analysis:evaluate", "compare methods on a data set", _evaluate),
    "scores": ("analysis:scores", "give the metrics of any system's score files", _scores),
    "networks": ("networks:networks", "list the optional pretrained networks, or download them", _networks),
}


def _add_gallery(command: ArgumentParser) -> None:
    command.add_argument("gallery", metavar="GALLERY", help="the gallery file")


def _add_sources(command: ArgumentParser) -> None:
    command.add_argument("sources", nargs="+", metavar="SOURCE", help=SOURCE)


def _add_kind(command: ArgumentParser) -> None:
    command.add_argument(
        "--kind", choices=kind_names(), help="needed for images, vectors and videos of faces"
    )


def _add_pretrained(command: ArgumentParser) -> None:
    command.add_argument(
        "--pretrained", metavar="MODEL", help="use a model that `pretrain` wrote, in place of a method"
    )


def _add_all(command: ArgumentParser) -> None:
    command.add_argument(
        "--all", action="store_true", help="a line for each person seen, not only the main subject"
    )


def _add_site(command: ArgumentParser) -> None:
    command.add_argument("--site", metavar="SITE", help="correct for a site that `adapt` has learned")


def _add_rate(command: ArgumentParser, option: str, meaning: str) -> None:
    command.add_argument(
        option, type=float, default=0.01, metavar="P", help=f"{meaning}; default: %(default)s"
    )


def _add_json(command: ArgumentParser) -> None:
    command.add_argument("--json", action="store_true", help="print one JSON object a line")


def _add_report(command: ArgumentParser) -> None:
    _add_json(command)
    command.add_argument("--report", metavar="FILE.html", help="write a self-contained report")
    command.add_argument(
        "--save", metavar="FOLDER", help="write the charts as SVG, and the tables as CSV and LaTeX"
    )


def _add_reading(command: ArgumentParser) -> None:
    add = command.add_argument_group("reading recordings").add_argument
    add("--unit", help="motion: m, cm, mm, in, ft or a length in metres")
    add("--up", metavar="AXIS", help="motion: x, y or z; write a negative one as --up=-y")
    add("--joints", type=_names, metavar="A,B,C", help="motion: use only these")
    add(
        "--subject",
        metavar="WHICH",
        help="one of several people: their markers' prefix, or their number in `inspect --picture`",
    )
    add("--exemplar", metavar="FILE", help="motion: find cycles by DTW against this walk's")
    add("--exemplar-distance", type=_positive, metavar="D", help=f"default: {ReadOptions.exemplar_distance}")
    rate = "frames a second as recorded; by default the file's own, or 25 for masks and 120 for AMC"
    add("--rate", type=_positive, metavar="FPS", help=rate)
    add("--scheduler", metavar="ADDRESS", help="run the work on a Dask cluster")


def _names(text: str) -> list[str]:
    return [name.strip() for name in text.split(",")]


def _sweep(text: str) -> tuple[str, list[str]]:
    name, _, values = text.partition("=")
    if not values:
        raise ArgumentTypeError("write NAME=V1,V2")
    return name.strip(), _names(values)


def _positive(text: str) -> float:
    if not 0 < float(text) < math.inf:
        raise ArgumentTypeError("must be above 0")
    return float(text)


def _seed(text: str) -> int:
    return abs(int(text))
