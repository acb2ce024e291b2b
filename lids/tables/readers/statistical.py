"""Stata, SPSS and SAS files, with the labels of their variables and values."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

from ...errors import UnreadableFileError
from ..location import Location
from ..options import TextOptions
from .base import ArraysReader, TableReader, damaged, import_extra
from .objects import to_array

MOST_CELLS = 100_000_000  # the file is held in memory


def _open(function: str, location: Location, options: TextOptions) -> list[TableReader]:
    pyreadstat = import_extra("pyreadstat", "stats")
    read = getattr(pyreadstat, function)
    if options.encoding and function != "read_por":
        read = partial(read, encoding=options.encoding)
    with location.on_disk() as path:
        try:
            _, about = read(path, metadataonly=True)
            if (about.number_rows or 0) * about.number_columns > MOST_CELLS:
                raise UnreadableFileError(f"it has over {MOST_CELLS:,} cells")
            cells, about = read(path, output_format="dict")
            labels = about.variable_value_labels
            if function == "read_sas7bdat":
                labels = _catalog_labels(pyreadstat, location, about.variable_to_label)
        except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, ValueError) as error:
            if isinstance(error, UnicodeError) or "encoding" in str(error):
                raise UnreadableFileError("its text cannot be decoded; set encoding=") from error
            raise damaged(error) from error
        except OverflowError as error:
            raise UnreadableFileError("it holds a date beyond the year 9999") from error
    arrays, partly_labelled = [], []
    for name, stored in cells.items():
        values = [None if value != value else value for value in stored]
        used, known = set(values) - {None, ""}, labels.get(name, {})
        # Labels stand for the codes only if that merges none, and leaves no code among words.
        if known and len({known[value] for value in used if value in known}) == len(used):
            values = [known.get(value) for value in values]
        elif used & known.keys():
            partly_labelled.append(name)
        arrays.append(to_array(values))
    descriptions = {name: text for name, text in about.column_names_to_labels.items() if text}
    table = ArraysReader(columns=list(cells), descriptions=descriptions, arrays=arrays)
    if partly_labelled:
        listed = ", ".join(map(repr, partly_labelled[:5] + ["…"] * (len(partly_labelled) > 5)))
        table.warnings.append(
            f"only some values have a label of their own in {listed}, so the codes are kept; "
            "check whether one stands for a missing answer"
        )
    return [table]


def _catalog_labels(
    pyreadstat: Any, location: Location, formats: Mapping[str, str]
) -> dict[str, Any]:
    """SAS keeps the labels of values in a catalog beside the data."""
    folder = None if location.members else location.file.parent
    catalogs = sorted(folder.glob("*.sas7bcat")) if isinstance(folder, Path) else []
    known: dict[str, Any] = {}
    for catalog in sorted(catalogs, key=lambda path: path.stem == location.stem):
        known |= pyreadstat.read_sas7bcat(catalog)[1].value_labels
    return {name: known[each] for name, each in formats.items() if each in known}


open_dta = partial(_open, "read_dta")
open_sav = partial(_open, "read_sav")
open_por = partial(_open, "read_por")
open_sas7bdat = partial(_open, "read_sas7bdat")
open_xpt = partial(_open, "read_xport")
