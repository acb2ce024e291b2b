"""Helpers that several test modules share."""

import io
import json
import os
import signal
import subprocess
import sys
import time
import zipfile

from lids.ingest.tasks import read_entries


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


def reading(path, model="LogisticRegression(C=2)"):
    """The code of a notebook that fills the ages in a table and fits a model."""
    return (
        "import pandas as pd\n"
        "from sklearn.linear_model import LogisticRegression, Ridge\n"
        "from sklearn.preprocessing import StandardScaler\n"
        f"df = pd.read_csv({path!r})\n"
        "df['age'] = df['age'].fillna(0)\n"
        f"{model}.fit(StandardScaler().fit_transform(df[['age']]), df['won'])\n"
    )


def kaggle_dump():
    """Every layout at once. Each dataset has a train.csv, whose first age tells them apart."""

    def train(age):
        return f"age,won\n{age},0\n,1\n"

    def kernel(slug, **more):
        return json.dumps(
            {"id": f"ann/{slug}", "title": slug.title(), "code_file": f"{slug}.ipynb"} | more
        )

    info = {"ownerUser": "bo", "datasetSlug": "cars", "title": "Cars", "totalVotes": 7}
    info |= {"licenses": [{"name": "CC0"}], "keywords": ["autos"], "datasetId": 11}
    pipeline = {"title": "Houses", "author": "cy", "votes": 3, "date": "2021-02-03T04:05:06"}
    return {
        "cli/cars/cars.zip": zipped({"train.csv": train(10)}),
        "cli/cars/dataset-metadata.json": json.dumps({"info": info}),
        "cli/titanic.zip": zipped({"train.csv.zip": zipped({"train.csv": train(20)})}),
        "cli/one/one.ipynb": notebook(reading("../input/train.csv")),
        "cli/one/kernel-metadata.json": kernel(
            "one", dataset_sources=["bo/cars"], keywords=["nlp"]
        ),
        "cli/two/two.ipynb": notebook(reading("/kaggle/input/titanic/train.csv", "Ridge()")),
        "cli/two/kernel-metadata.json": kernel("two", competition_sources=["titanic"]),
        "cli/r/r.ipynb": notebook("x <- 1", language="R"),
        "hub/datasets/di/pets/versions/1/train.csv": train(30),
        "hub/datasets/di/pets/versions/2/train.csv": train(40),
        "hub/datasets/di/pets/2.complete": "",
        "hub/competitions/rain/train.csv": train(50),
        "hub/competitions/rain.complete": "",
        "hub/models/di/m/labels.csv": "a,b\n1,2\n",
        "hub/notebooks/di/n/output/out.csv": "a,b\n1,2\n",
        "pets.py": "import kagglehub\nimport pandas as pd\n"
        "df = pd.read_csv(kagglehub.dataset_download('di/pets') + '/train.csv').fillna(0)\n",
        "kglids/ed.houses/data/train.csv": train(60),
        "kglids/ed.houses/notebooks/cy-houses/houses.py": reading("../input/train.csv"),
        "kglids/ed.houses/notebooks/cy-houses/pipeline_info.json": json.dumps(
            pipeline | {"score": 0.75, "tags": ["deep learning", "deep learning"]}
        ),
        "code/0000/001/1001.ipynb": notebook(reading("../input/train.csv")),
        "code/0000/001/1002.py": reading("../input/rain/train.csv", "LogisticRegression(C=5)"),
        "code/0000/001/1003.R": "x <- 1",
        "code/0000/001/1004.py": reading("../input/absent/train.csv"),
        "meta/KernelVersions.csv": "Id,ScriptId,AuthorUserId,Title,CreationDate\n"
        '1001,1,5,"Rain,\nagain",03/04/2022 05:06:07\n1002,2,,Dry,\n1004,4,,Away,\n9,9,,Gone,\n',
        "meta/Kernels.csv": "Id,CurrentUrlSlug,TotalVotes\n1,rain-again,12\n2,dry,1\n",
        "meta/Users.csv": "Id,UserName\n5,flo\n",
        "meta/KernelTags.csv": "Id,KernelId,TagId\n1,1,8\n",
        "meta/Tags.csv": "Id,Name\n8,classification\n",
        "meta/Submissions.csv": "Id,SourceKernelVersionId,PrivateScoreFullPrecision\n"
        "1,1001,0.4\n2,1001,0.3\n3,1002,0.9\n4,,0.1\n",
        "meta/KernelVersionCompetitionSources.csv": "Id,KernelVersionId,SourceCompetitionId\n"
        "1,1001,6\n2,1002,6\n",
        "meta/Competitions.csv": "Id,Slug,Title,EvaluationAlgorithmIsMax\n6,rain,Rain,False\n",
        "meta/KernelVersionDatasetSources.csv": "Id,KernelVersionId,SourceDatasetVersionId\n"
        "1,1004,7\n",
        "meta/DatasetVersions.csv": "Id,DatasetId,Slug,Title,LicenseName\n7,3,absent,Absent,MIT\n",
        "meta/Datasets.csv": "Id,OwnerUserId,OwnerOrganizationId\n3,5,\n",
    }


def read_or_misbehave(entries, settings):
    """Stands in for the workers' task, and hangs or dies on the files named so."""
    names = [entry.location.name for entry in entries]
    if "dies.py" in names:
        os.kill(os.getpid(), signal.SIGKILL)
    if "hangs.py" in names:
        time.sleep(600)
    return read_entries(entries, settings)


def lineage(graph, table):
    """Each step as `table.column:source.column`, or `table.-:source` for whole tables."""
    return {
        f"{table}.{column or '-'}:{source}{f'.{origin}' if origin else ''}".lower()
        for table, column, source, origin, *_ in graph.get_lineage(table).to_numpy()
    }


def joins(graph):
    """The pairs of columns that code joins, each as `table.column`."""
    rows = graph.run_stored("lineage/joins", show_query=False)
    pairs = ([".".join(iri.split("/")[-2:]).replace(".csv", "") for iri in row[:2]] for row in rows)
    return {tuple(sorted(pair)) for pair in pairs}
