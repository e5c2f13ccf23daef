"""An evaluation as one self-contained HTML page, and as separate files."""

import re
from importlib import resources
from pathlib import Path

import jinja2

from idspace.errors import reading
from idspace.evaluation import Evaluation, Result
from idspace.io.outputs import CHART, CSV_TABLE, LATEX_TABLE, REPORT
from idspace.io.sources import Source
from idspace.names import printable
from idspace.report.charts import Chart, charts
from idspace.report.tables import Table, tables


def write_page(evaluation: Evaluation, path: Source) -> None:
    best, all_tables, all_charts = _parts(evaluation)
    template = resources.files(__package__).joinpath("page.html").read_text(encoding="utf-8")
    page = jinja2.Template(template, autoescape=True, finalize=_shown).render(
        evaluation=evaluation,
        title=Path(evaluation.source).name or evaluation.source,
        best=best,
        tables=all_tables,
        charts=all_charts,
    )
    REPORT.write(path, page.encode())


def _shown(value: object) -> object:
    """Text from users loses its control characters. Markup, which is of a subclass, stays as it is."""
    return printable(value) if type(value) is str else value


def write_files(evaluation: Evaluation, folder: Source) -> None:
    """Each chart as SVG, and each table as CSV and LaTeX."""
    _, all_tables, all_charts = _parts(evaluation)
    files = [(CHART, f"{name}.svg", chart.svg) for name, chart in all_charts.items()]
    for name, table in all_tables.items():
        files += [(CSV_TABLE, f"{name}.csv", table.csv()), (LATEX_TABLE, f"{name}.tex", table.latex())]
    with reading(folder):
        Path(folder).mkdir(parents=True, exist_ok=True)
    paths = [Path(folder, re.sub(r"[^\w.-]", "_", name)) for _, name, _ in files]
    for path, (output, _, _) in zip(paths, files, strict=True):
        output.check(path)  # all of them first, so that a refusal leaves no mix of old and new
    for path, (output, _, text) in zip(paths, files, strict=True):
        output.write(path, text.encode())


def _parts(evaluation: Evaluation) -> tuple[Result, dict[str, Table], dict[str, Chart]]:
    """The best result is taken among those that did not see the probes."""
    results = [result for result in evaluation.results if not result.error]
    best = max(
        results, key=lambda r: (not r.transductive, r.figures.get("rank1", 0), -r.figures.get("eer", 1))
    )
    found = tables(evaluation)
    if confusions := best.confusions():
        rows = [[person, other, str(count)] for person, other, count in confusions]
        found["confusions"] = Table(
            f"People most confused by {best.label}", ["Person", "Taken for", "Times"], rows, 2
        )
    return best, found, charts(results, best)
