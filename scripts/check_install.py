"""Install the wheel as others do, and run the README's quick start with warnings as errors.

`lowest` has every direct dependency at its lower bound, on the oldest supported Python.
`newest` has the newest libraries on the newest Python. It needs uv, which finds both Pythons.
"""

import argparse
import csv
import os
import random
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
import tomllib
import urllib.request
from datetime import date, timedelta
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
PYTHONS = {"lowest": PROJECT["requires-python"].removeprefix(">="), "newest": "3.15"}
FOLDER = "my-folder"  # the README's
# Python only prints a warning that is raised in a destructor or a thread.
WARNING = re.compile(r"\w+Warning\b|Traceback")
SECONDS_PER_STEP = 600


def uv(*arguments: str | Path) -> None:
    if status := subprocess.call([sys.executable, "-m", "uv", "--quiet", *arguments]):
        sys.exit(status)


def build_wheel(scratch: Path) -> Path:
    """Build from a copy, since setuptools would add what an earlier build left behind."""
    source = scratch / "source"
    shutil.copytree(ROOT / "lids", source / "lids", ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md"):
        shutil.copy(ROOT / name, source)
    uv("build", "--wheel", "--out-dir", source / "dist", source)
    return next((source / "dist").glob("*.whl"))


def lowest_versions(extras: list[str]) -> list[str]:
    """Return the requirements of LiDS and of `extras`, each pinned to its lower bound."""
    optional = PROJECT["optional-dependencies"]
    pins, requirements = [], PROJECT["dependencies"] + [f"lids[{name}]" for name in extras]
    while requirements:
        requirement = requirements.pop()
        if own := re.fullmatch(r"lids\[(.*)\]", requirement):
            requirements += [each for name in own[1].split(",") for each in optional[name]]
        elif ">=" in requirement.partition(";")[0]:
            pins.append(requirement.replace(">=", "==", 1))
        else:
            sys.exit(f"{requirement} has no lower bound in pyproject.toml.")
    return pins


def install(wheel: Path, environment: Path, python: str, requirements: list[str]) -> Path:
    """Make a fresh environment, and return the folder of its programs."""
    uv("venv", "--clear", "--python", python, environment)
    # The base install must need no compiler. Some extras are published as source only.
    base = [f"--only-binary={re.match(r'[^<>=;]+', each)[0]}" for each in PROJECT["dependencies"]]
    uv("pip", "install", "--python", environment, *base, wheel, *requirements)
    return environment / ("Scripts" if os.name == "nt" else "bin")


def write_folder(folder: Path) -> None:
    """Write customers, their orders, a notebook and a query, with the flaws of real exports."""
    rng = random.Random(0)
    cities = ["Köln", "São Paulo", "Zürich", "Toronto", "Lisbon", "Nairobi"]
    given, family = ["Anna", "José", "Wei", "John", "Maria"], ["Müller", "Okafor", "Garcia", "Lee"]
    customers = [("customer_id", "name", "city", "age")]
    for number in range(1001, 1121):
        name = f"{rng.choice(given)} {rng.choice(family)}"
        customers.append((number, name, rng.choice(cities), rng.randint(18, 80)))
    orders = [("order_id", "customer_id", "placed", "carrier", "weight", "wind_speed", "late")]
    for number in range(1, 901):
        wind, weight = rng.gammavariate(3, 4), round(rng.lognormvariate(1, 1), 2)
        orders.append(
            (
                number,
                rng.choice(customers[1:])[0],
                date(2024, 1, 1) + timedelta(days=number // 2),
                rng.choice(["post", "courier", "freight"]),
                weight if rng.random() > 0.1 else "",
                round(wind, 1),
                "yes" if wind + rng.gauss(0, 4) > 16 else "no",
            )
        )
    folder.mkdir(parents=True)
    for name, rows, encoding in (("customers", customers, "cp1252"), ("orders", orders, "utf-8")):
        with (folder / f"{name}.csv").open("w", encoding=encoding, newline="") as file:
            csv.writer(file).writerows(rows)
    (folder / "late.sql").write_text(
        "CREATE VIEW late AS SELECT city, weight FROM orders JOIN customers USING (customer_id);"
    )
    (folder / "weights.ipynb").write_text(
        '{"nbformat": 4, "nbformat_minor": 4, "metadata": {}, "cells": [{"cell_type": "code", '
        '"metadata": {}, "execution_count": 1, "outputs": [], "source": ["%matplotlib inline\\n", '
        '"import pandas as pd\\n", "pd.read_csv(\'orders.csv\').weight.fillna(0)"]}]}'
    )


def quick_start() -> list[list[str]]:
    """Return the README's `lids` commands, and a command for each of its Python blocks."""
    steps = []
    readme = (ROOT / "README.md").read_text("utf-8")
    for language, code in re.findall(r"(?s)```(\w*)\n(.*?)```", readme):
        if language == "python":
            steps.append(["python", "-c", code])
        elif language == "sh":
            lines = [shlex.split(line, comments=True) for line in code.splitlines()]
            steps += [words for words in lines if words[:1] == ["lids"]]
    if {step[0] for step in steps} != {"lids", "python"}:
        sys.exit("The README has no quick start with both commands and Python.")
    return steps


def run_step(step: list[str], programs: Path, folder: Path) -> str | None:
    """Return what the step printed, if it failed or warned."""
    variables = {name: value for name, value in os.environ.items() if not name.startswith("PYTHON")}
    variables |= {"PYTHONWARNINGS": "error", "LIDS_HOME": str(folder / "home")}
    is_server = step[1] == "serve"
    with subprocess.Popen(
        [programs / step[0], *step[1:], *(["--port", "0"] if is_server else [])],
        cwd=folder,
        env=variables,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
    ) as process:
        try:
            output, is_served = visit(process) if is_server else ("", True)
            output += process.communicate(timeout=SECONDS_PER_STEP)[0]
        finally:
            process.kill()
    has_succeeded = is_served if is_server else process.returncode == 0
    return None if has_succeeded and not WARNING.search(output) else output


def visit(server: subprocess.Popen) -> tuple[str, bool]:
    """Open the first page and ask a query, then stop the server. Return its output and success."""
    output, without_proxy = "", urllib.request.build_opener(urllib.request.ProxyHandler({}))
    try:
        for line in server.stdout:
            output += line
            if address := re.search(r"http://[\w.]+:\d+", line):
                for path in ("/", "/sparql?query=ASK%7B?s%20?p%20?o%7D"):
                    without_proxy.open(address[0] + path, timeout=SECONDS_PER_STEP).close()
                return output, True
    except OSError as error:
        output += f"{error}\n"
    finally:
        server.terminate()
    return output, False


def check(name: str, python: str, extras: list[str], wheel: Path, scratch: Path) -> bool:
    requirements = lowest_versions(extras) if name == "lowest" else []
    requirements += [f"lids[{extra}] @ {wheel.as_uri()}" for extra in extras]
    programs = install(wheel, scratch / name, python, requirements)
    folder = scratch / name / "quick-start"
    write_folder(folder / FOLDER)
    failures = 0
    for step in quick_start():
        problem = run_step(step, programs, folder)
        failures += problem is not None
        print(f"{name}: {'ok' if problem is None else 'FAILED':6} {' '.join(step[:2])}", flush=True)
        if problem:
            print(problem)
    return not failures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--only", choices=PYTHONS)
    for name, version in PYTHONS.items():
        parser.add_argument(f"--{name}", default=version, metavar="PYTHON", help="version or path")
    parser.add_argument("--extra", action="append", default=[], help="also install this extra")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="leave the environments here")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        wheel, scratch = build_wheel(Path(temporary)), (options.keep or Path(temporary)).absolute()
        passed = [
            check(name, getattr(options, name), options.extra, wheel, scratch)
            for name in ([options.only] if options.only else PYTHONS)
        ]
    sys.exit(not all(passed))


if __name__ == "__main__":
    main()
