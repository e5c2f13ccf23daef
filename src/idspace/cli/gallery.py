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

PLACE_KEYS = "box", "start", "end"


def enroll(arguments: Namespace) -> int:
    change = Gallery(arguments.gallery).enroll(
        *arguments.sources,
        person=arguments.person,
        kind=arguments.kind,
        method=arguments.method,
        pretrained=arguments.pretrained,
        **read_options(arguments),
    )
    print_table(["Person", "Recordings"], sorted(change.people.items()))
    recordings, people = counted(len(change.added), "recording"), counted(len(change.people), "person")
    return _report_additions(change, f"Enrolled {recordings} of {people}")


def identify(arguments: Namespace) -> int:
    gallery, options = Gallery(arguments.gallery), read_options(arguments)
    if arguments.picture:
        from idspace.report.named import NamedPicture

        picture = NamedPicture(arguments.picture, arguments.sources, gallery.settings()["kind"])
    results = gallery.identify(
        *arguments.sources,
        top=arguments.top,
        site=arguments.site,
        fpir=arguments.fpir,
        everyone=arguments.all,
        **options,
    )
    if arguments.json:
        left_out = () if arguments.all else PLACE_KEYS
        print_json(
            {key: value for key, value in _record(each).items() if key not in left_out} for each in results
        )
    else:
        header = ["Recording", *["Where"] * arguments.all, "Person", "Candidates"]
        rows = [
            (each.recording, *[_place(each)] * arguments.all, each.person or "unknown", _candidates(each))
            for each in results
            if not each.error
        ]
        print_table(header, rows, text_columns=len(header))
        _say_reasons(results, "unknown")
    if arguments.picture:
        picture.write(results, options.get("rate"))
    return _status_of(results)


def verify(arguments: Namespace) -> int:
    results = Gallery(arguments.gallery).verify(
        arguments.person,
        *arguments.sources,
        site=arguments.site,
        fmr=arguments.fmr,
        **read_options(arguments),
    )
    answered = [each for each in results if not each.error]
    if arguments.json:
        print_json(map(_record, results))
    else:
        rows = [
            (each.recording, "yes" if each.match else "no", f"{each.score:.2f}", f"{each.threshold:.2f}")
            for each in answered
        ]
        print_table(["Recording", "Match", "Score", "Threshold"], rows, text_columns=2)
        _say_reasons(results, "no match")
    status = _status_of(results)
    return status if all(each.match for each in answered) else NO_MATCH


def adapt(arguments: Namespace) -> int:
    change = Gallery(arguments.gallery).adapt(arguments.site, *arguments.sources, **read_options(arguments))
    return _report_additions(
        change, f"Added {counted(len(change.added), 'recording')} to the site {arguments.site}"
    )


def train(arguments: Namespace) -> int:
    gallery = Gallery(arguments.gallery)
    change = gallery.train(arguments.method, arguments.unlabeled, **read_options(arguments))
    summary = f"Trained {gallery.settings()['method']} on {counted(len(gallery.people()), 'person')}"
    if arguments.unlabeled:
        summary += f", with {counted(len(change.added), 'new unlabelled recording')}"
    say(*change.notes)
    report_change(f"{summary}.")
    return report_failures([(each.recording, each.error) for each in change.failures], done=1)


def list_people(arguments: Namespace) -> int:
    gallery = Gallery(arguments.gallery)
    if arguments.recordings:
        records = gallery.recordings()
    else:
        records = [{"person": person, "recordings": count} for person, count in gallery.people().items()]
    if arguments.json:
        print_json(records)
        return DONE

    if records:
        rows = [["" if value is None else value for value in record.values()] for record in records]
        print_table([key.title() for key in records[0]], rows, text_columns=len(records[0]) - 1)
    facts = [f"{name}: {value}" for name, value in gallery.settings().items()]
    facts += [f"site {site}: {counted(count, 'recording')}" for site, count in gallery.sites().items()]
    line = "; ".join(facts)
    say(line[0].upper() + line[1:])
    return DONE


def remove(arguments: Namespace) -> int:
    change = Gallery(arguments.gallery).remove(
        arguments.person, recording=arguments.recording, site=arguments.site
    )
    say(*change.notes)
    report_change(f"Erased {counted(len(change.removed), 'recording')}.")
    return DONE


def _place(result: Identification) -> str:
    box = ["{2}x{3} at {0}, {1}".format(*result.box)] if result.box else []
    times = [] if result.start is None else [f"{result.start:g} to {result.end:g} s"]
    return "; ".join(box + times)


def _candidates(result: Identification) -> str:
    return ", ".join(f"{each.person} {each.score:.2f}" for each in result.candidates)


def _record(result: Identification | Verification) -> dict[str, Any]:
    """JSON has no infinity, so a threshold that nobody can pass becomes null."""
    record = asdict(result)
    record.pop("trail", None)
    if result.threshold == math.inf:
        record["threshold"] = None
    return record


def _say_reasons(results: Sequence[Identification | Verification], verdict: str) -> None:
    say(*(f"{each.recording}: {verdict}, since {each.reason}" for each in results if each.reason))


def _status_of(results: Sequence[Identification | Verification]) -> int:
    done = sum(not each.error for each in results)
    return report_failures([(each.recording, each.error) for each in results], done)


def _report_additions(change: Change, summary: str) -> int:
    say(*change.notes)
    done = len(change.added) + len(change.unchanged)
    if done:
        already = f"; {len(change.unchanged):,} already there" if change.unchanged else ""
        report_change(f"{summary}{already}.")
    return report_failures([(each.recording, each.error) for each in change.failures], done)
