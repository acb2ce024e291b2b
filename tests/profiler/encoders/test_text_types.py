import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from lids.errors import LidsError
from lids.profiler.encoders import load_encoders, text_types

LANGUAGE, CODES = ("natural_language_text", None), ("string", None)


@pytest.mark.parametrize(
    ("label", "values", "expected"),
    [
        ("owner", "Maria Garcia|John Okafor|Wei Zhang|Anna Müller", ("named_entity", "person")),
        ("c1", "Toronto|Lisbon|Nairobi|Osaka|San Diego", ("named_entity", "place")),
        (
            "supplier",
            "Acme Corp|Siemens AG|Tata Motors|Baker Ltd",
            ("named_entity", "organisation"),
        ),
        ("status", "Shipped|Cancelled|On Hold|Pending", LANGUAGE),
        ("job", "Software Engineer|Nurse|Truck Driver", LANGUAGE),
        ("note", "The parcel came late and was wet.|Would buy this again", LANGUAGE),
        ("estado", "enviado|cancelado|pendiente", LANGUAGE),
        ("sku", "AB-1023|XK-9921|QQ-0007", CODES),
        ("contact", "ann@example.org|bob.k@example.com", CODES),
        ("link", "https://example.org/a|https://example.org/b", CODES),
        ("zip", "01234|00501|02139", CODES),
        ("blank", " |", CODES),
    ],
)
def test_classify_text(label, values, expected):
    assert load_encoders().classify_text(label, values.split("|")) == expected


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.text("abwzAWZ059 _.:/@{é中٣", min_size=1, max_size=30))
@example("www.example")
def test_a_cell_is_written_like_its_shape(cell):
    describe = text_types._describe_shape
    np.testing.assert_array_equal(describe(cell.translate(text_types._SHAPE)), describe(cell))


def test_another_pipeline_decides_the_kind(tmp_path):
    import spacy

    cities = ["Toronto", "Lisbon", "Nairobi"]
    nlp = spacy.blank("en")
    nlp.add_pipe("entity_ruler").add_patterns([{"label": "ORG", "pattern": c} for c in cities])
    nlp.to_disk(tmp_path)
    encoders = load_encoders(spacy_pipeline=str(tmp_path))
    assert encoders.classify_text("city", cities) == ("named_entity", "organisation")
    assert encoders.classify_text("city", ["Osaka", "Madrid"])[0] != "named_entity"
    changed = {
        m for m, version in encoders.versions.items() if version != load_encoders().versions[m]
    }
    assert changed == {"entities"}


def test_a_pipeline_without_entities_is_refused(tmp_path):
    import spacy

    spacy.blank("en").to_disk(tmp_path)
    with pytest.raises(LidsError, match="does not find entities"):
        load_encoders(spacy_pipeline=str(tmp_path)).classify_text("city", ["Osaka", "Madrid"])
