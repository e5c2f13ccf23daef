"""The command that lists and downloads the networks."""

from argparse import Namespace

from idspace.cli.output import DONE, print_table, say
from idspace.networks import HOW_TO_GET, NETWORKS, folder, get


def networks(arguments: Namespace) -> int:
    if arguments.action == "get":
        get()
    rows = [
        (each.file, each.purpose, each.credit, each.state(), f"{each.size / 1e6:.1f}")
        for each in NETWORKS.values()
    ]
    print_table(["Network", "What it does", "Publisher, licence", "State", "MB"], rows, text_columns=4)
    all_there = all(each.state() == "in place" for each in NETWORKS.values())
    say(f"They are kept in {folder()}" + ("" if all_there else f", and {HOW_TO_GET}"))
    return DONE
