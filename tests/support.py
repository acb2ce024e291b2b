"""Helpers that several test modules share."""

import io
import json
import subprocess
import sys
import zipfile


def notebook(*cells, language="python"):
    code = [{"cell_type": "code", "metadata": {}, "outputs": [], "source": cell} for cell in cells]
    metadata = {"kernelspec": {"language": language, "name": language}}
    return json.dumps({"cells": code, "metadata": metadata, "nbformat": 4, "nbformat_minor": 4})


def zipped(files):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return content.getvalue()


def quads(graph):
    """Everything that a graph holds, to compare it with another."""
    view = graph.view()
    return set(map(str, view.store))


def command(*arguments):
    return [sys.executable, "-m", "lids", *map(str, arguments)]


def run_lids(*arguments, **options):
    return subprocess.run(command(*arguments), capture_output=True, text=True, **options)
