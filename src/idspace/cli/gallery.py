"""The commands that work on a gallery."""

import math
from argparse import Namespace
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from idspace.cli.arguments import read_options
from idspace.cli.output import DONE, NO_MATCH, print_json, print_table, report_change, report_failures, say
from idspace.gallery import Change, Gallery, Identification, Verification
from idspace.names import counted
from idspace.report.tables import Table


def enroll(arguments: Namespace) -> int:
    change = Gallery(arguments.gallery).enroll(
        *arguments.sources,
        person=arguments.person,
        kind=arguments.kind,
        method=arguments.method,
        **read_options(arguments),
    )
    print_table(["Person", "Recordings"], sorted(change.people.items()))
    return _changed(
        change,
        f"Enrolled {counted(len(change.added), 'recording')} of {counted(len(change.people), 'person')}",
    )


def identify(arguments: Namespace) -> int:
    results = Gallery(arguments.gallery).identify(
        *arguments.sources,
        top=arguments.top,
        site=arguments.site,
        fpir=arguments.fpir,
        **read_options(arguments),
    )
    rows = [
        (r.recording, r.person or "unknown", ", ".join(f"{c.person} {c.score:.2f}" for c in r.candidates))
        for r in results
        if not r.error
    ]
    return _answered(results, arguments.json, Table("", ["Recording", "Person", "Candidates"], rows, 3))


def verify(arguments: Namespace) -> int:
    results = Gallery(arguments.gallery).verify(
        arguments.person,
        *arguments.sources,
        site=arguments.site,
        fmr=arguments.fmr,
        **read_options(arguments),
    )
    done = [result for result in results if not result.error]
    rows = [(r.recording, "yes" if r.match else "no", f"{r.score:.2f}", f"{r.threshold:.2f}") for r in done]
    outcome = _answered(
        results, arguments.json, Table("", ["Recording", "Match", "Score", "Threshold"], rows, 2)
    )
    return outcome if all(result.match for result in done) else NO_MATCH


def adapt(arguments: Namespace) -> int:
    change = Gallery(arguments.gallery).adapt(arguments.site, *arguments.sources, **read_options(arguments))
    return _changed(change, f"Added {counted(len(change.added), 'recording')} to the site {arguments.site}")


def train(arguments: Namespace) -> int:
    gallery = Gallery(arguments.gallery)
    change = gallery.train(arguments.method, arguments.unlabeled, **read_options(arguments))
    added = f", with {counted(len(change.added), 'new unlabelled recording')}" if arguments.unlabeled else ""
    report_change(
        f"Trained {gallery.settings()['method']} on {counted(len(gallery.people()), 'person')}{added}."
    )
    return report_failures([(failure.recording, failure.error) for failure in change.failures], 1)


def list_people(arguments: Namespace) -> int:
    gallery = Gallery(arguments.gallery)
    records = (
        gallery.recordings()
        if arguments.recordings
        else [{"person": p, "recordings": n} for p, n in gallery.people().items()]
    )
    if arguments.json:
        print_json(records)
        return DONE
    if records:
        rows = [["" if value is None else value for value in record.values()] for record in records]
        print_table([key.title() for key in records[0]], rows, len(records[0]) - 1)
    sites = "".join(
        f"; site {site}: {counted(number, 'recording')}" for site, number in gallery.sites().items()
    )
    say("Kind: {kind}; method: {method}".format_map(gallery.settings()) + sites)
    return DONE


def remove(arguments: Namespace) -> int:
    change = Gallery(arguments.gallery).remove(
        arguments.person, recording=arguments.recording, site=arguments.site
    )
    say(*change.notes)
    report_change(f"Erased {counted(len(change.removed), 'recording')}.")
    return DONE


def _answered(results: Sequence[Identification | Verification], as_json: bool, table: Table) -> int:
    """`table` has a row for each result that did not fail."""
    if as_json:
        print_json(map(_record, results))
    else:
        print_table(table.header, table.rows, table.text_columns)
    return report_failures([(result.recording, result.error) for result in results], len(table.rows))


def _changed(change: Change, summary: str) -> int:
    say(*change.notes)
    if done := len(change.added) + len(change.unchanged):
        report_change(summary + (f"; {len(change.unchanged):,} already there." if change.unchanged else "."))
    return report_failures([(failure.recording, failure.error) for failure in change.failures], done)


def _record(result: Identification | Verification) -> dict[str, Any]:
    """JSON has no infinity, and a threshold that is none passes nobody."""
    record = asdict(result)
    return record | {"threshold": result.threshold if math.isfinite(result.threshold or 0) else None}
