import hashlib
import json
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from safetensors import safe_open

import lendwood
from lendwood import LendwoodError
from lendwood.model.file import container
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
    assert (envelope["version"], envelope["sha256"][:12]) == (1, model.id)


def test_it_holds_no_firms_id_or_figures(saved):
    content, data = saved.read_bytes(), firms()
    assert b"F1x" not in content
    for value in (*data["R1"], *data["debt"], *data["noise"]):
        assert repr(value).encode() not in content


def test_any_changed_or_lost_byte_is_noticed(saved):
    content = saved.read_bytes()
    generator = np.random.default_rng(1)
    for place in [*range(160), *generator.integers(len(content), size=100)]:
        flipped = content[:place] + bytes([content[place] ^ 1]) + content[place + 1 :]
        for spoiled in (flipped, content[:place]):
            saved.write_bytes(spoiled)
            with pytest.raises(LendwoodError, match="damaged"):
                lendwood.load(saved)


def test_a_newer_version_is_named(model, saved, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(container, "VERSION", 2)
        model.save(saved)
    with pytest.raises(LendwoodError, match=r"version 2.*Install a newer Lendwood"):
        lendwood.load(saved)


@pytest.mark.parametrize(
    "spoil",
    [
        lambda document: document.pop("grades"),
        lambda document: document.update(cutoff=7),
        lambda document: document.update(lang="fr"),
        lambda document: document["calibration"].update(slope=-1),
        lambda document: document["calibration"].update(default_rate="high"),
        lambda document: document["baseline"]["columns"].pop(),
        lambda document: document["baseline"]["columns"][3]["bins"].update(marks=[0, 1, 9]),
        lambda document: document["baseline"]["seen_pd"].update(shares=[]),
    ],
)
def test_wrong_content_under_a_right_checksum_is_refused(saved, spoil):
    document, arrays, _ = container.read(saved)
    spoil(document)
    saved.write_bytes(container.to_bytes(document, arrays)[0])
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
    words = ["grade", "decision", "reason_1", "flags"]
    assert scored.select(words).equals(recorded.select(words))
    assert lendwood.monitor(model, scored).columns
