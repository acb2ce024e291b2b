"""Write a story as a notebook that opens with its outputs, and reruns on pandas and matplotlib."""

from base64 import b64encode
from typing import Any

from nbformat import NotebookNode, v4

from ..exploration import Exploration
from ..expressions import literal
from ..sentences import markdown, name
from .sections import CHARTS, Section, Sections

_SETUP = f"""\
# Helpers for the charts.
import matplotlib.pyplot as plt
{CHARTS}

def axes():
    return plt.subplots()[1]


plt.rcParams.update(STYLE)
for option, setting in DISPLAY.items():
    pd.set_option(option, setting)"""


def write_notebook(exploration: Exploration, story: Sections, data_file: str) -> NotebookNode:
    heading = f"# A first look at {markdown(name(exploration.subject.source.name))}"
    cells = [
        v4.new_markdown_cell(heading),
        v4.new_code_cell(_SETUP, metadata={"jupyter": {"source_hidden": True}}),
        *_cells(story.opening, before=f"df = pd.read_parquet({literal(data_file)})\n"),
        *(cell for section in story.overview for cell in _cells(section, "### ")),
        v4.new_markdown_cell(f"## Findings\n\n{markdown(story.verdict)}"),
        *(cell for each in story.findings for cell in _cells(each, f"### Finding {each.number}: ")),
        v4.new_markdown_cell("## The steps"),
        *(cell for each in story.steps for cell in _cells(each, f"### Step {each.number}: ")),
    ]
    cells += _cells(story.learning) if story.learning else []
    for number, cell in enumerate(cells):
        cell.id = f"cell-{number}"
    for number, cell in enumerate((cell for cell in cells if cell.cell_type == "code"), 1):
        for each in (cell, *cell.outputs[:1]):
            each.execution_count = number
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    return v4.new_notebook(
        cells=cells, metadata={"kernelspec": kernel, "language_info": {"name": "python"}}
    )


def _cells(section: Section, heading: str = "## ", before: str = "") -> list[Any]:
    listing = "\n".join(f"- {markdown(item)}" for item in section.items)
    parts = [heading + markdown(section.title), markdown(section.remarks), listing]
    cells = [v4.new_markdown_cell("\n\n".join(filter(None, parts)))]
    if section.code:
        table = {"text/html": section.table_html, "text/plain": section.table_text}
        outputs = [v4.new_output("execute_result", table)]
        if section.chart:
            image = {"image/png": b64encode(section.chart).decode(), "text/plain": "<Figure>"}
            outputs.append(
                v4.new_output("display_data", image, metadata={"image/png": {"width": 750}})
            )
        cells.append(v4.new_code_cell(before + section.code, outputs=outputs))
    return cells
