import hashlib
import json
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from safetensors import safe_open

import lendwood
from lendwood import LendwoodError
from lendwood.model.file import container, versions
from lendwood.requests.modelling import METHODS, PAPER_METHODS
from lendwood.studies.reference import Reference
from lendwood.trees.c45.nodes import TOLERANCE
from lendwood.validation.discrimination import auc
from lendwood.wording.messages import words
from tests.panels import firms

DATA = Path(__file__).parents[1] / "data"


@pytest.fixture
def saved(model, tmp_path):
    model.save(tmp_path / "m.lendwood")
    return tmp_path / "m.lendwood"


def test_a_loaded_model_scores_and_saves_the_same(model, saved, tmp_path):
    loaded = lendwood.load(saved)
    assert loaded.score(firms(50, seed=2)).equals(model.score(firms(50, seed=2)))
    assert (loaded.id, loaded.baseline) == (model.id, model.baseline)
    loaded.save(tmp_path / "again")
    assert (tmp_path / "again").read_bytes() == saved.read_bytes()


def test_the_layout_is_as_documented(model, saved):
    with safe_open(saved, "numpy") as opened:
        envelope = json.loads(opened.metadata()["lendwood"])
    blanked = saved.read_bytes().replace(envelope["sha256"].encode(), b"0" * 64, 1)
    assert hashlib.sha256(blanked).hexdigest() == envelope["sha256"]
    assert (envelope["version"], envelope["sha256"][:12]) == (2, model.id)


def stored_numbers(path):
    """Every number in the file, from its JSON and from its arrays."""
    numbers = []
    with safe_open(path, "numpy") as opened:
        json.loads(opened.metadata()["lendwood"], parse_float=lambda x: numbers.append(float(x)))
        return np.concatenate([numbers, *map(opened.get_tensor, opened.keys())])


@pytest.mark.parametrize("method", METHODS)
def test_only_the_thresholds_of_c45_are_firms_own_figures(method, tmp_path):
    data, path = firms(), tmp_path / "m"
    model = lendwood.train(data, risky=1, method=method, output=path)
    own = data.select("R1", "debt", "noise").to_numpy().ravel()
    own = np.append(own, own + TOLERANCE).round(10)  # as C4.5 keeps a threshold
    stored = stored_numbers(path)
    found = set(stored[np.isin(stored.clip(-1e9, 1e9).round(10), own)])
    assert b"F1x" not in path.read_bytes()
    assert bool(found) == (method in PAPER_METHODS)
    assert found <= set(model.ensemble.forest.threshold)


def test_any_changed_or_lost_byte_is_noticed(saved):
    content = saved.read_bytes()
    generator = np.random.default_rng(1)
    for place in [*range(160), *generator.integers(len(content), size=100)]:
        flipped = content[:place] + bytes([content[place] ^ 1]) + content[place + 1 :]
        for spoiled in (flipped, content[:place]):
            saved.write_bytes(spoiled)
            with pytest.raises(LendwoodError, match=r"damaged|of version 3"):
                lendwood.load(saved)


def test_a_newer_version_is_named(model, saved, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(versions, "NEWEST", 3)
        model.save(saved)
    with pytest.raises(LendwoodError, match=r"version 3.*Install a newer Lendwood"):
        lendwood.load(saved)


@pytest.mark.parametrize(
    "spoil",
    [
        lambda document: document.pop("grades"),
        lambda document: document.update(cutoff=7),
        lambda document: document["schema"]["predictors"][0].update(kind="text"),
        lambda document: document["schema"]["predictors"][0].update(levels=["a"]),
        lambda document: document["schema"]["predictors"][0].update(far_range=[1]),
        lambda document: document["schema"]["predictors"][0].update(typical="x"),
        lambda document: document["schema"]["predictors"][0].update(name="debt"),
        lambda document: document["ensemble"].update(leaves="other"),
        lambda document: document.update(lang="fr"),
        lambda document: document["calibration"].update(slope=-1),
        lambda document: document["calibration"].update(default_rate="high"),
        lambda document: document["baseline"]["columns"].pop(),
        lambda document: document["baseline"]["columns"][3]["bins"].update(marks=[0, 1, 9]),
        lambda document: document["baseline"]["seen"].update(risky=[]),
        lambda document: document["baseline"].update(firms=[0, 5]),
        lambda document: document["validation"].pop("auc"),
    ],
)
def test_wrong_content_under_a_right_checksum_is_refused(saved, spoil):
    _, document, arrays, _ = container.read(saved, 2)
    spoil(document)
    saved.write_bytes(container.to_bytes(2, document, arrays)[0])
    with pytest.raises(LendwoodError, match=r"model file .*m\.lendwood"):
        lendwood.load(saved)


def test_other_files_are_named_as_such(tmp_path):
    with pytest.raises(LendwoodError, match="not a Lendwood model file"):
        lendwood.load(DATA / "simulated.arff")
    with pytest.raises(LendwoodError, match="There is no model file"):
        lendwood.load(tmp_path / "absent")


@pytest.mark.parametrize("method", ["dt", "rs", "rab", "rs-rab", "tuned-rs-rab", "scorecard"])
def test_files_of_version_1_still_give_their_recorded_results(method):
    """These files, of simulated firms, stand for those that users keep. Never write them again."""
    recorded = pl.read_csv(DATA / "version-1-scores.csv").filter(method=method)
    model = lendwood.load(DATA / f"version-1-{method}.lendwood")
    assert model.ensemble.features.ratios or method != "tuned-rs-rab"
    scored = model.score(recorded.select(model.schema.names))
    np.testing.assert_allclose(scored["pd"], recorded["pd"], rtol=1e-12)
    assert scored["grade"].equals(recorded["grade"])
    assert (scored["decision"] == "refuse").equals(recorded["decision"] == "refuse")
    parts = model.explain(recorded.select(model.schema.names)).drop("base_value").to_dicts()
    for now, then, part in zip(scored.to_dicts(), recorded.to_dicts(), parts, strict=True):
        named, was = ((row["reason_1"] or "").split(" is ")[0] for row in (now, then))
        if model.ensemble.features.ratios:  # which are now reasons under their own names
            named = words().column(max(part, key=part.get)) if max(part.values()) > 0 else ""
        assert named == was
        assert set(then["flags"].split("; ")) - {""} <= set(now["flags"].split("; "))
        assert now["flags"] or now["decision"] == then["decision"]
    assert lendwood.monitor(model, scored).columns


@pytest.mark.parametrize("method", METHODS)
def test_a_file_of_version_1_is_read_whole(method, tmp_path):
    """Saved again, it holds all that it did. Only its far ranges narrow, and blanks all count."""
    path = DATA / f"version-1-{method}.lendwood"
    lendwood.load(path).save(tmp_path / "m")
    (_, old, old_arrays, _), (_, new, new_arrays, _) = (
        container.read(p, 2) for p in (path, tmp_path / "m")
    )
    for then, now in zip(old["schema"]["predictors"], new["schema"]["predictors"], strict=True):
        wide, narrow = (each.pop("far_range") or [0, 0] for each in (then, now))
        assert wide[0] <= narrow[0] <= narrow[1] <= wide[1]
        assert (then.pop("had_blanks") in (True, False), now.pop("special")) == (True, [])
    assert (new["schema"].pop("dropped_labels"), new["ensemble"].pop("special")) == ([], [])
    assert new["schema"].pop("weight") is None
    then, now = old.pop("baseline"), new.pop("baseline")
    kept = [{"bins": column["bins"], "shares": column["shares"][0]} for column in now["columns"]]
    assert (new, kept) == (old, then["columns"])
    np.testing.assert_equal(new_arrays, old_arrays)


@pytest.mark.parametrize("method", METHODS)
def test_the_baseline_of_version_1_gives_back_its_own_figures(method):
    path = DATA / f"version-1-{method}.lendwood"
    model, stored = lendwood.load(path), container.read(path, 2)[1]["baseline"]
    grades, truth = Reference(model, model.calibration.default_rate).grades(model.baseline.unseen)
    shares = np.bincount(grades.astype(int), truth.weight, len(model.grades.names))
    np.testing.assert_allclose(shares, stored["grade_shares"], atol=0.02)
    assert auc(grades, truth) == pytest.approx(stored["grade_auc"], abs=0.01)


@pytest.mark.parametrize("method", ["tuned-rs-rab", "scorecard"])
def test_files_of_version_2_still_give_their_recorded_results(method):
    recorded = pl.read_csv(DATA / "version-2-scores.csv").filter(method=method)
    model = lendwood.load(DATA / f"version-2-{method}.lendwood")
    assert model.ensemble.features.special
    scored = model.score(recorded.select(model.schema.names))
    np.testing.assert_allclose(scored["pd"], recorded["pd"], rtol=1e-12)
    assert scored.select("grade", "decision").equals(recorded.select("grade", "decision"))


def test_a_version_that_never_was_is_refused(saved):
    _, document, arrays, _ = container.read(saved, 2)
    saved.write_bytes(container.to_bytes(0, document, arrays)[0])
    with pytest.raises(LendwoodError, match="damaged"):
        lendwood.load(saved)
