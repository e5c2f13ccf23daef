"""An evaluation as one self-contained HTML page, and as separate files."""

import re
from importlib import resources
from pathlib import Path

import jinja2

from idspace.errors import reading
from idspace.evaluation import Evaluation
from idspace.io.outputs import CHART, CSV_TABLE, LATEX_TABLE, REPORT
from idspace.io.recordings import AnyPath
from idspace.names import printable
from idspace.report.charts import charts
from idspace.report.table_formats import Table
from idspace.report.tables import best_result, tables


class Report:
    """The tables and charts of an `evaluation` that has at least one result."""

    def __init__(self, evaluation: Evaluation) -> None:
        results = [result for result in evaluation.results if not result.error]
        self.evaluation = evaluation
        self.best = best_result(results)
        self.charts = charts(results, self.best)
        self.tables = tables(evaluation)
        if confusions := self.best.confusions():
            rows = [[person, other, str(count)] for person, other, count in confusions]
            title = f"People most confused by {self.best.label}"
            self.tables["confusions"] = Table(title, ["Person", "Taken for", "Times"], rows, text_columns=2)

    def write_page(self, path: AnyPath) -> None:
        """Write everything as one HTML file."""
        template = resources.files(__package__).joinpath("page.html").read_text(encoding="utf-8")
        title = Path(self.evaluation.source).name or self.evaluation.source
        page = jinja2.Template(template, autoescape=True, finalize=_shown).render(title=title, **vars(self))
        REPORT.write(path, page.encode())

    def write_files(self, folder: AnyPath) -> None:
        """Write each chart as SVG, and each table as CSV and LaTeX."""
        files = [(CHART, f"{name}.svg", chart.svg) for name, chart in self.charts.items()]
        for name, table in self.tables.items():
            files += [(CSV_TABLE, f"{name}.csv", table.csv()), (LATEX_TABLE, f"{name}.tex", table.latex())]
        with reading(folder):
            Path(folder).mkdir(parents=True, exist_ok=True)
        paths = [Path(folder, re.sub(r"[^\w.-]", "_", name)) for _, name, _ in files]
        for path, (output, _, _) in zip(paths, files, strict=True):
            output.check(path)  # all of them first, so that a refusal leaves no mix of old and new
        for path, (output, _, text) in zip(paths, files, strict=True):
            output.write(path, text.encode())


def _shown(value: object) -> object:
    """Text from users loses its control characters. Markup, which is of a subclass, stays as it is."""
    return printable(value) if type(value) is str else value
