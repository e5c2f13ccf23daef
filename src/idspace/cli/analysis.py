"""The commands that need no gallery."""

import re
from argparse import Namespace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from idspace.cli.arguments import read_options
from idspace.cli.output import DONE, SOME_FAILED, print_json, print_table, report_failures, say
from idspace.features.options import ReadOptions
from idspace.io.outputs import PICTURE, REPORT, SCORES
from idspace.report.tables import tables

if TYPE_CHECKING:
    from idspace.evaluation import Evaluation


def demo(arguments: Namespace) -> int:
    from idspace.cli import main
    from idspace.demo.tour import tour

    tour(Path(arguments.folder), main)
    return DONE


def inspect(arguments: Namespace) -> int:
    from idspace.io.sources import find_recordings, infer_kind
    from idspace.recognition.inspection import inspect

    kind = arguments.kind or infer_kind(arguments.sources)
    if arguments.picture:
        PICTURE.check(arguments.picture, [r.path for r in find_recordings(arguments.sources, kind)])
    records = inspect(*arguments.sources, kind=kind, **read_options(arguments))
    if arguments.json:
        print_json(records)
    else:
        print_table(
            ["Recording", "Read as", "Samples"],
            [(r["recording"], _details(r) or kind, r["samples"]) for r in records],
            2,
        )
    if arguments.picture:
        from idspace.report.pictures import write_picture

        write_picture(
            find_recordings(arguments.sources, kind),
            kind,
            ReadOptions(**read_options(arguments)),
            arguments.picture,
        )
    return report_failures(
        [(r["recording"], r["error"]) for r in records], sum(not r["error"] for r in records)
    )


def _details(record: dict[str, Any]) -> str:
    if "unit" not in record:
        return ""
    text = "{frames} frames at {rate:g} Hz, unit {unit}".format_map(record)
    text += " (inferred)" if record["unit_inferred"] else ""
    return text + (f", up {record['up']}, {len(record['joints'])} joints" if "up" in record else "")


def evaluate(arguments: Namespace) -> int:
    from idspace.evaluation import evaluate
    from idspace.io.scores import write_scores

    if arguments.report:
        REPORT.check(arguments.report)
    if arguments.scores:
        SCORES.check(arguments.scores)
    evaluation = evaluate(
        arguments.source,
        arguments.probe,
        kind=arguments.kind,
        methods=arguments.method,
        protocol=arguments.protocol,
        sweeps=dict(arguments.sweep),
        paper=arguments.paper,
        transductive=arguments.transductive,
        seed=arguments.seed,
        **read_options(arguments),
    )
    outcome = _show(evaluation, arguments)
    for result in evaluation.results if arguments.scores else ():
        path, label = Path(arguments.scores), re.sub(r"[^\w.=]+", "-", result.label).strip("-")
        if not result.error:
            path = path.with_stem(f"{path.stem}-{label}") if len(evaluation.results) > 1 else path
            SCORES.check(path)
            write_scores(path, result.comparisons())
    return outcome


def scores(arguments: Namespace) -> int:
    from idspace.evaluation import evaluate_scores

    if arguments.report:
        REPORT.check(arguments.report)
    return _show(evaluate_scores(*arguments.files), arguments)


def _show(evaluation: "Evaluation", arguments: Namespace) -> int:
    say(evaluation.description, *evaluation.notes, *evaluation.failures)
    if arguments.json:
        print_json({"protocol": evaluation.protocol} | result.figures for result in evaluation.results)
    else:
        for index, table in enumerate(tables(evaluation).values()):
            print("\n" * bool(index) + table.title)
            print_table(table.header, table.rows)
    done = sum(not result.error for result in evaluation.results)
    if done and (arguments.report or arguments.save):
        from idspace.report.page import write_files, write_page

        if arguments.report:
            write_page(evaluation, arguments.report)
        if arguments.save:
            write_files(evaluation, arguments.save)
    return report_failures([(r.label, r.error) for r in evaluation.results], done) or (
        SOME_FAILED if evaluation.failures else DONE
    )
