"""Find named entities with a spaCy pipeline that the user names."""

from collections.abc import Sequence
from functools import cached_property
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from ...errors import LidsError
from .entities import Entities
from .versions import combine_versions, hash_files


class SpacyPipeline:
    """Loads `name`, a package or a folder, when it is first asked. Its `version` needs no load."""

    def __init__(self, name: str) -> None:
        if find_spec("spacy") is None:
            raise LidsError(
                f"The pipeline {name} needs spaCy. "
                "Install LiDS with its extra: pip install '.[spacy]'."
            )
        self._name = name
        folder = Path(name).expanduser()
        self._source = folder if (folder / "config.cfg").is_file() else name
        self.version = self._identify()

    def find_entities(self, texts: Sequence[str]) -> list[Entities]:
        return [[(each.text, each.label_) for each in doc.ents] for doc in self._nlp.pipe(texts)]

    def _identify(self) -> str:
        if isinstance(self._source, Path):
            return hash_files(self._source)
        spec = find_spec(self._name) if self._name.isidentifier() else None
        if spec and spec.origin and (meta := Path(spec.origin).with_name("meta.json")).is_file():
            return combine_versions(meta.read_text("utf-8"))
        raise LidsError(
            f"{self._name!r} is neither an installed spaCy pipeline nor a folder that holds one."
        )

    @cached_property
    def _nlp(self) -> Any:
        import spacy

        try:
            nlp = spacy.load(self._source)
        except (OSError, ValueError, ImportError) as error:
            raise LidsError(f"Cannot load the spaCy pipeline {self._name}: {error}") from error
        if not any("doc.ents" in nlp.get_pipe_meta(name).assigns for name in nlp.pipe_names):
            raise LidsError(f"The spaCy pipeline {self._name} does not find entities.")
        return nlp
