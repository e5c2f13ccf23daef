"""The commands that need no gallery."""

import re
from argparse import Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from idspace.cli.arguments import read_options
from idspace.cli.output import DONE, SOME_FAILED, print_json, print_table, report_change, report_failures, say
from idspace.io.outputs import REPORT, SCORES
from idspace.names import counted, printable
from idspace.report.tables import tables

if TYPE_CHECKING:
    from idspace.evaluation import Evaluation


def demo(arguments: Namespace) -> int:
    from idspace.cli import main
    from idspace.demo.tour import tour

    tour(Path(arguments.folder), main)
    return DONE


def pretrain(arguments: Namespace) -> int:
    from idspace.recognition.pretraining import pretrain

    result = pretrain(
        arguments.model,
        *arguments.sources,
        kind=arguments.kind,
        method=arguments.method,
        **read_options(arguments),
    )
    say(*result.notes)
    recordings, people = (
        counted(sum(result.people.values()), "recording"),
        counted(len(result.people), "person"),
    )
    report_change(f"Pretrained {arguments.model} on {recordings} of {people}.")
    return report_failures([(each.recording, each.error) for each in result.failures], done=1)


def inspect(arguments: Namespace) -> int:
    from idspace.kinds.inspection import inspect_recordings
    from idspace.kinds.observing import prepared
    from idspace.kinds.options import ReadOptions
    from idspace.kinds.sources import find_recordings, settle_kind

    kind, options = settle_kind(arguments.kind, arguments.sources), ReadOptions(**read_options(arguments))
    recordings = find_recordings(arguments.sources, kind)
    if arguments.picture:
        from idspace.report.pictures import check_picture, write_picture

        check_picture(arguments.picture, recordings)
    kind = prepared(kind, recordings)
    records = inspect_recordings(recordings, kind, options, arguments.all)
    if arguments.json:
        print_json(records)
    else:
        rows = [(record["recording"], kind.summary(record), record["samples"]) for record in records]
        print_table(["Recording", "Read as", "Samples"], rows, text_columns=2)
    if arguments.picture:
        write_picture(recordings, kind, options, arguments.picture)
    done = sum(not record["error"] for record in records)
    return report_failures([(record["recording"], record["error"]) for record in records], done)


def evaluate(arguments: Namespace) -> int:
    from idspace.evaluation import evaluate

    _check_outputs(arguments)
    evaluation = evaluate(
        arguments.source,
        arguments.probe,
        kind=arguments.kind,
        methods=arguments.method,
        pretrained=arguments.pretrained,
        protocol=arguments.protocol,
        sweeps=dict(arguments.sweep),
        paper=arguments.paper,
        transductive=arguments.transductive,
        seed=arguments.seed,
        **read_options(arguments),
    )
    status = _show(evaluation, arguments)
    if arguments.scores:
        _write_score_files(evaluation, Path(arguments.scores))
    return status


def scores(arguments: Namespace) -> int:
    from idspace.evaluation import evaluate_scores

    _check_outputs(arguments)
    return _show(evaluate_scores(*arguments.files, distances=arguments.distances), arguments)


def _check_outputs(arguments: Namespace) -> None:
    """Refuse before the long work, and not after it."""
    if arguments.report:
        REPORT.check(arguments.report)
    if getattr(arguments, "scores", None):
        SCORES.check(arguments.scores)


def _show(evaluation: "Evaluation", arguments: Namespace) -> int:
    say(evaluation.description, *evaluation.notes, *evaluation.failures)
    if arguments.json:
        print_json({"protocol": evaluation.protocol} | result.figures for result in evaluation.results)
    else:
        for index, table in enumerate(tables(evaluation).values()):
            print(("\n" if index else "") + printable(table.title))
            print_table(table.header, table.rows, table.text_columns)

    done = sum(not result.error for result in evaluation.results)
    if done and (arguments.report or arguments.save):
        from idspace.report.page import Report

        report = Report(evaluation)
        if arguments.report:
            report.write_page(arguments.report)
        if arguments.save:
            report.write_files(arguments.save)
    status = report_failures([(result.label, result.error) for result in evaluation.results], done)
    return SOME_FAILED if status == DONE and evaluation.failures else status


def _write_score_files(evaluation: "Evaluation", path: Path) -> None:
    """One result goes to `path`. Several go beside it, each with its label in the name."""
    from idspace.io.scores import write_scores

    for result in evaluation.results:
        label = re.sub(r"[^\w.=]+", "-", result.label).strip("-")
        own_path = path.with_stem(f"{path.stem}-{label}") if len(evaluation.results) > 1 else path
        if not result.error:
            write_scores(own_path, result.comparisons())
