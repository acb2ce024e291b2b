"""The choices that shape a graph. They are stored in it, and later ingests keep them."""

from collections.abc import Collection, Iterable, Mapping
from pathlib import Path, PurePath
from typing import TYPE_CHECKING, Any, Self

import msgspec

from .. import queries
from ..errors import LidsError
from ..graph import View
from ..graph.ledger import KnownFile
from ..tables.location import is_within, split_suffix
from ..tables.options import AUTO, DETECT, ReadOptions, TextOptions
from ..tables.sources import Place, to_place
from .decisions import rename
from .type_rules import TypeRule, declared_types, flatten_types

if TYPE_CHECKING:
    from ..profiler.encoders import Encoders


class ReadRule(msgspec.Struct, frozen=True, omit_defaults=True):
    """A user's word on how to read the files under a path."""

    under: str
    text: TextOptions = DETECT
    member: str | None = None


class Settings(msgspec.Struct, frozen=True, omit_defaults=True):
    paths: tuple[str, ...] = ()  # the files and folders that the graph was built from
    types: tuple[TypeRule, ...] = ()
    reading: tuple[ReadRule, ...] = ()  # the outer paths first
    labels: tuple[tuple[str, str], ...] = ()  # a column's IRI, and its sensitivity as a user said
    models: str | None = None
    spacy_pipeline: str | None = None
    label_threshold: float | None = None
    content_threshold: float | None = None
    overlap_threshold: float | None = None

    @classmethod
    def from_graph(cls, view: View) -> Self:
        pairs = (setting.partition("=") for (setting,) in queries.run(view, "settings"))
        return msgspec.convert({name: msgspec.json.decode(text) for name, _, text in pairs}, cls)

    def as_texts(self) -> list[str]:
        chosen = msgspec.to_builtins(self).items()
        return [f"{name}={msgspec.json.encode(value).decode()}" for name, value in chosen]

    def encoders(self) -> "Encoders":
        from ..profiler.encoders import load_encoders

        return load_encoders(self.models, self.spacy_pipeline)

    def model_versions(self) -> list[str]:
        return [f"{model}={version}" for model, version in self.encoders().versions.items()]

    def updated(self, paths: Iterable[Place], options: ReadOptions, **choices: Any) -> Self:
        """Return these settings after an ingest of `paths`. A choice of None changes nothing."""
        given = [str(path) for path in paths]
        known = {*self.paths, *given}
        outermost = [p for p in known if not any(str(up) in known for up in to_place(p).parents)]
        rules = {(rule.under, rule.table, rule.column): rule.type for rule in self.types}
        for table, column, declared in flatten_types(options.get("types") or {}):
            for path in given:
                rules = {
                    key: kept
                    for key, kept in rules.items()
                    if not (is_within(key[0], path) and table in ("", key[1]) and key[2] == column)
                }
                rules[path, table, column] = declared
        choices = {name: value for name, value in choices.items() if value is not None}
        for name, value in choices.items():
            if name.endswith("_threshold") and not 0 <= value <= 1:
                raise LidsError(f"{name} must lie between 0 and 1.")
            if value == "":  # back to the shipped model
                choices[name] = None
            elif name == "models" or (name == "spacy_pipeline" and Path(value).exists()):
                choices[name] = str(Path(value).expanduser().resolve())
        return msgspec.structs.replace(
            self,
            paths=tuple(sorted(outermost)),
            types=tuple(sorted(TypeRule(*key, declared) for key, declared in rules.items())),
            reading=self._reading_after(given, options),
            **choices,
        )

    def _reading_after(self, paths: list[str], options: ReadOptions) -> tuple[ReadRule, ...]:
        rules = {rule.under: rule for rule in self.reading}
        for path in {*paths, *(p for p in rules if any(is_within(p, up) for up in paths))}:
            old = self.reading_of(path)
            member = options.get("member") or old.member
            new = ReadRule(path, old.text.updated(options), None if member == AUTO else member)
            if (new.text, new.member) != (old.text, old.member):
                rules[path] = new
        return tuple(rule for _, rule in sorted(rules.items()))

    def following(
        self,
        other: "Settings",
        moves: Mapping[str, KnownFile],
        found: Collection[str],
        renamed: Mapping[str, str],
    ) -> Self:
        """Add what `other` was told of some files, for the paths that they have now.

        `found` are all the tables' paths, and `renamed` their new IRIs. Nothing is overruled.
        """
        unders = {rule.under for rule in other.types} | {rule.under for rule in other.reading}
        places = {under: _new_place(under, moves, found) for under in unders}
        types = {
            (place, rule.table, rule.column): rule.type
            for rule in other.types
            if (place := places[rule.under])
        } | {(rule.under, rule.table, rule.column): rule.type for rule in self.types}
        reading = {
            place: msgspec.structs.replace(rule, under=place)
            for rule in other.reading
            if (place := places[rule.under])
        } | {rule.under: rule for rule in self.reading}
        # A folder's rules have gone with the folder. A file that left or was renamed needs its own.
        by_folder = self._with_rules(types, reading)
        for path, old in moves.items() if unders else ():
            if (rule := other.reading_of(old.path)).under and not by_folder.reading_of(path).under:
                reading[path] = msgspec.structs.replace(rule, under=path)
            for member in old.tables:
                declared = by_folder.types_of(path, member)
                for column, chosen in other.types_of(old.path, member).items():
                    if column not in declared:
                        types.setdefault((path, member, column), chosen)
        said = ((rename(iri, renamed), label) for iri, label in other.labels)
        tables = tuple(f"{table}/" for table in renamed.values())
        labels = {iri: label for iri, label in said if iri.startswith(tables)} | dict(self.labels)
        return msgspec.structs.replace(
            self._with_rules(types, reading), labels=tuple(sorted(labels.items()))
        )

    def _with_rules(
        self, types: Mapping[tuple[str, str, str], str], reading: Mapping[str, ReadRule]
    ) -> Self:
        return msgspec.structs.replace(
            self,
            types=tuple(sorted(TypeRule(*key, declared) for key, declared in types.items())),
            reading=tuple(rule for _, rule in sorted(reading.items())),
        )

    def types_of(self, path: str, member: str | None) -> dict[str, str]:
        """Return the types that are declared for the columns of one table."""
        name = PurePath(path).name
        return declared_types([name, split_suffix(name)[0], member], self.rules_for(path))

    def reading_of(self, path: str) -> ReadRule:
        return next((r for r in self.reading[::-1] if is_within(path, r.under)), ReadRule(""))

    def rules_for(self, path: str) -> list[TypeRule]:
        return [rule for rule in self.types if is_within(path, rule.under)]


def _new_place(under: str, moves: Mapping[str, KnownFile], found: Collection[str]) -> str | None:
    """Return where a folder is now, if its files moved as one and no others lie there."""
    moved = {path: old.path for path, old in moves.items() if is_within(old.path, under)}
    places = {path.removesuffix(old.removeprefix(under)) for path, old in moved.items()}
    if len(places) != 1 or not (place := places.pop()):
        return None
    return place if all(path in moved for path in found if is_within(path, place)) else None
