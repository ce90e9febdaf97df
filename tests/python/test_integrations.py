"""The scikit-learn transformer and the spaCy component."""

import pickle

import pandas
import pytest
import spacy
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.model_selection import GridSearchCV
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline

import mwu_index
from mwu_index import Annotator
from mwu_index.sklearn import UnitTransformer

TEXTS = ["Green tea is hot.", "We like green\ntea.", "A wind farm stands.", "No wind farm here."]


@pytest.mark.parametrize("hold", [list, iter, pandas.Series, lambda texts: pandas.DataFrame({"body": texts})])
def test_units_become_features(hold):
    pipeline = make_pipeline(UnitTransformer(), CountVectorizer()).fit(hold(TEXTS))
    restored = pickle.loads(pickle.dumps(pipeline))
    counts = restored.transform(["Green tea, green\ntea.", None]).toarray()
    assert counts[:, restored[-1].vocabulary_["green_tea"]].tolist() == counts.sum(axis=1).tolist() == [2, 0]
    assert sorted(restored[0].units_) == ["green tea", "wind farm"]


def test_a_transformer_can_be_cloned_and_tuned():
    transformer = UnitTransformer(joiner="+", options={"keep_case": True}).fit([["A", "B"], ["A", "B"]])
    assert transformer.transform([["A", "B", "a", "b"]]) == [["A+B", "a", "b"]]
    assert clone(transformer).get_params() == transformer.get_params()
    with pytest.raises(NotFittedError):
        clone(transformer).transform(TEXTS)
    pipeline = make_pipeline(UnitTransformer(), CountVectorizer(), MultinomialNB())
    search = GridSearchCV(pipeline, {"unittransformer__top": [1, 5]}, cv=2, error_score="raise")
    assert search.fit(TEXTS * 2, [0, 0, 1, 1] * 2).predict(["green tea", "wind farm"]).tolist() == [0, 1]


def test_the_spacy_component_sets_spans_and_is_saved_with_its_list(tmp_path):
    (units := tmp_path / "units.txt").write_text("green tea\neither _ or\n")
    nlp = spacy.blank("en")
    nlp.add_pipe("sentencizer")
    nlp.add_pipe("mwu_index", config={"units": str(units)})
    nlp.to_disk(tmp_path / "model")
    units.unlink()
    for pipeline in [nlp, spacy.load(tmp_path / "model"), pickle.loads(pickle.dumps(nlp))]:
        doc = pipeline("Either Green or not. Green\ntea, but not green\n\ntea.")
        assert [(span.text, span.id_) for span in doc.spans["mwu"]] == [
            ("Either Green or", "either _ or"),
            ("Green\ntea", "green tea"),
        ]


def test_variants_reach_the_annotator_and_both_wrappers():
    annotator = pickle.loads(pickle.dumps(Annotator(["give up", "wind farm"], variants=True)))
    text = "Zoë gave the wind farms up."
    assert annotator.words(text) == ["Zoë", "gave_up", "the", "wind_farms", "."]
    assert annotator[text[:-1].split()] == ["Zoë", "gave_up", "the", "wind_farms"]
    pieces = [[text[start:end] for start, end in match.pieces] for match in annotator.find(text)]
    assert pieces == [["gave", "up"], ["wind farms"]]
    with pytest.raises(ValueError, match="model"):
        Annotator(["a b"], variants=True, language="pl").find(["a", "b"])

    nlp = spacy.blank("en")
    nlp.add_pipe("mwu_index", config={"units": ["give up"], "variants": True})
    doc = nlp("She gave it up.")
    spans = doc.spans["mwu"]
    assert ([span.text for span in spans], spans.attrs["pieces"]) == (["gave it up"], [[[1, 2], [3, 4]]])

    texts = ["They gave up.", "We give up.", "He gave up."] * 5
    transformer = UnitTransformer(variants=True, options={"language": "en"}).fit(texts)
    assert "gives_up it" in transformer.transform(["She gives it up."])[0]


def test_the_forms_of_rows_apply_and_survive_pickling():
    table = mwu_index.extract(["They gave up.", "We give up.", "He gave up."] * 5, language="en")
    for units in (table, [row for row in table if row.unit == "give up"], table.to_pandas()):
        assert pickle.loads(pickle.dumps(Annotator(units)))[["gave", "up"]] == ["gave_up"]
