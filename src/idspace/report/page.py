"""An evaluation as one self-contained HTML page, and as separate files."""

import re
from importlib import resources
from pathlib import Path

import jinja2

from idspace.errors import reading
from idspace.evaluation import Evaluation, Result
from idspace.io.sources import Source
from idspace.report.charts import Chart, charts
from idspace.report.tables import Table, tables


def write_page(evaluation: Evaluation, path: Source) -> None:
    best, all_tables, all_charts = _parts(evaluation)
    template = resources.files(__package__).joinpath("page.html").read_text(encoding="utf-8")
    page = jinja2.Template(template, autoescape=True).render(
        evaluation=evaluation,
        title=Path(evaluation.source).name or evaluation.source,
        best=best,
        tables=all_tables,
        charts=all_charts,
    )
    with reading(path):
        Path(path).write_text(page, encoding="utf-8", errors="replace")


def write_files(evaluation: Evaluation, folder: Source) -> None:
    """Each chart as SVG, and each table as CSV and LaTeX."""
    _, all_tables, all_charts = _parts(evaluation)
    files = {f"{name}.svg": chart.svg for name, chart in all_charts.items()}
    for name, table in all_tables.items():
        files |= {f"{name}.csv": table.csv(), f"{name}.tex": table.latex()}
    with reading(folder):
        Path(folder).mkdir(parents=True, exist_ok=True)
        for name, text in files.items():
            (Path(folder) / re.sub(r"[^\w.-]", "_", name)).write_text(
                text, encoding="utf-8", errors="replace"
            )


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
