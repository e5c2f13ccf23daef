"""The command line's grammar."""

import math
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from dataclasses import fields
from typing import Any

from idspace.features.options import ReadOptions

SOURCE = "a recording, a folder of them, or a CSV manifest with path, person and session columns"
METHOD = "default, mmc, klda, maksda, mkfd, maksda-paper, ...; parameters follow: maksda:k1=4,beta=1"
STATUS = "Exit status: 0 done; 1 some recordings failed; 2 nothing was done; 3 verify said no."


def parser() -> ArgumentParser:
    root = ArgumentParser("idspace", description="Recognise people by their walk or face.", epilog=STATUS)
    commands = root.add_subparsers(required=True, metavar="COMMAND", dest="command")

    def command(name: str, handler: str, words: str, *shared: str) -> ArgumentParser:
        each = commands.add_parser(
            name, help=words, description=f"{words[0].upper()}{words[1:]}.", epilog=STATUS
        )
        each.set_defaults(handler=handler)
        for part in shared:
            _add(each, part)
        return each

    demo = command("demo", "analysis:demo", "tour the product on simulated walkers")
    demo.add_argument(
        "folder", nargs="?", default="idspace-demo", metavar="FOLDER", help="default: %(default)s"
    )

    enroll = command(
        "enroll",
        "gallery:enroll",
        "add recordings of people to a gallery",
        "gallery",
        "sources",
        "kind",
        "reading",
    )
    enroll.add_argument(
        "--person", metavar="NAME", help="whose they are; default: the manifest's or the folders' names"
    )
    enroll.add_argument("--method", metavar="M", help=METHOD)

    identify = command(
        "identify",
        "gallery:identify",
        "say who is in each recording",
        "gallery",
        "sources",
        "site",
        "json",
        "reading",
    )
    identify.add_argument(
        "--top", type=int, default=5, metavar="N", help="candidates to list; default: %(default)s"
    )
    identify.add_argument(
        "--fpir",
        type=float,
        default=0.01,
        metavar="P",
        help="share of strangers who may be given a name; default: %(default)s",
    )

    verify = command("verify", "gallery:verify", "say whether recordings are of a person", "gallery")
    verify.add_argument("person", metavar="PERSON")
    for part in ("sources", "site", "json", "reading"):
        _add(verify, part)
    verify.add_argument(
        "--fmr",
        type=float,
        default=0.01,
        metavar="P",
        help="share of other people who may match; default: %(default)s",
    )

    adapt = command(
        "adapt", "gallery:adapt", "learn a site from unlabelled recordings made there", "gallery", "reading"
    )
    adapt.add_argument("site", metavar="SITE", help="a name for the camera, room or day")
    _add(adapt, "sources")

    train = command("train", "gallery:train", "train again on the stored samples", "gallery", "reading")
    train.add_argument("--method", metavar="M", help=METHOD)
    train.add_argument("--unlabeled", metavar="SOURCE", help="recordings of anyone, for sda, ksda and maksda")

    listing = command("list", "gallery:list_people", "list the enrolled people", "gallery", "json")
    listing.add_argument(
        "--recordings", action="store_true", help="list every recording, unlabelled ones too"
    )

    remove = command(
        "remove", "gallery:remove", "erase a person, a recording or a site", "gallery"
    ).add_mutually_exclusive_group(required=True)
    remove.add_argument("person", nargs="?", metavar="PERSON")
    remove.add_argument("--recording", metavar="R", help="its path, or the end of it")
    remove.add_argument("--site", metavar="SITE")

    inspect = command(
        "inspect",
        "analysis:inspect",
        "show what idspace makes of recordings",
        "sources",
        "kind",
        "json",
        "reading",
    )
    inspect.add_argument("--picture", metavar="FILE.png", help="draw the first six")

    evaluate = command(
        "evaluate", "analysis:evaluate", "compare methods on a data set", "kind", "json", "report", "reading"
    )
    evaluate.add_argument(
        "source", metavar="SOURCE", help="a folder with a folder for each person, or a manifest"
    )
    evaluate.add_argument(
        "--probe",
        action="extend",
        nargs="+",
        default=[],
        metavar="SOURCE",
        help="probe sets; SOURCE is then the gallery",
    )
    evaluate.add_argument("--method", action="append", default=[], metavar="M", help=f"repeatable: {METHOD}")
    evaluate.add_argument(
        "--protocol",
        metavar="P",
        help="recordings, sessions, probes, mmc, mkfd, few-labels, unseen or open; as in mkfd:n=14",
    )
    evaluate.add_argument(
        "--paper", choices=["mmc", "maksda", "mkfd"], help="run that paper's whole comparison"
    )
    evaluate.add_argument(
        "--sweep",
        action="append",
        type=_sweep,
        default=[],
        metavar="NAME=V1,V2",
        help="vary a parameter of the methods or the protocol",
    )
    evaluate.add_argument(
        "--transductive", action="store_true", help="also run with the probes as unlabelled data"
    )
    evaluate.add_argument("--seed", type=_seed, default=0, help="default: %(default)s")
    evaluate.add_argument(
        "--scores",
        metavar="FILE.csv",
        help="write the scores in bob's format; with several results, a file for each",
    )

    scores = command(
        "scores", "analysis:scores", "give the metrics of any system's score files", "json", "report"
    )
    scores.add_argument("files", nargs="+", metavar="FILE", help="bob's CSV, or 2, 4 or 5 columns")
    return root


def _add(command: ArgumentParser, part: str) -> None:
    """Arguments that several commands share."""
    add = command.add_argument
    if part == "gallery":
        add("gallery", metavar="GALLERY", help="the gallery file")
    elif part == "sources":
        add("sources", nargs="+", metavar="SOURCE", help=SOURCE)
    elif part == "kind":
        add("--kind", choices=["motion", "silhouette", "gei", "face"], help="needed for images")
    elif part == "site":
        add("--site", metavar="SITE", help="correct for a site that `adapt` has learned")
    elif part == "json":
        add("--json", action="store_true", help="print one JSON object a line")
    elif part == "report":
        add("--report", metavar="FILE.html", help="write a self-contained report")
        add("--save", metavar="FOLDER", help="write the charts as SVG, and the tables as CSV and LaTeX")
    else:
        add = command.add_argument_group("reading recordings").add_argument
        add("--unit", help="motion: m, cm, mm, in, ft or a length in metres")
        add("--up", metavar="AXIS", help="motion: x, y or z; write a negative one as --up=-y")
        add(
            "--joints",
            type=lambda text: [name.strip() for name in text.split(",")],
            metavar="A,B,C",
            help="motion: use only these",
        )
        add("--exemplar", metavar="FILE", help="motion: find cycles by DTW against this walk's")
        add(
            "--exemplar-distance",
            type=_positive,
            metavar="D",
            help=f"default: {ReadOptions.exemplar_distance}",
        )
        add(
            "--rate",
            type=_positive,
            metavar="FPS",
            help="motion and masks: frames a second; masks default to 25, and AMC files to 120",
        )
        add("--scheduler", metavar="ADDRESS", help="run the work on a Dask cluster")


def read_options(arguments: Namespace) -> dict[str, Any]:
    return {f.name: value for f in fields(ReadOptions) if (value := getattr(arguments, f.name)) is not None}


def _sweep(text: str) -> tuple[str, list[str]]:
    name, _, values = text.partition("=")
    if not values:
        raise ArgumentTypeError("write NAME=V1,V2")
    return name.strip(), [value.strip() for value in values.split(",")]


def _positive(text: str) -> float:
    if not 0 < float(text) < math.inf:
        raise ArgumentTypeError("must be above 0")
    return float(text)


def _seed(text: str) -> int:
    return abs(int(text))
