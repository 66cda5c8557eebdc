"""The binned tree engine beside LightGBM, XGBoost and CatBoost, on like work.

Each fits 200 trees of depth 6 at rate 0.1, each tree on 60% of the columns, in a process of its
own. Our engine learns each tree from a weighted sample of the rows, so it is also shown without
that, and LightGBM with its own such sampling (GOSS).
"""

import json
import sys
import tempfile
from pathlib import Path

import numpy as np

from benchmarks.harness import show, timed, timed_process

TREES, DEPTH, RATE, COLUMNS = 200, 6, 0.1, 0.6
EXPLAINED_ROWS = 2_000


def lendwood(all_rows=False):
    from dataclasses import replace

    from lendwood.methods.binning import bin_sample
    from lendwood.methods.settings import Settings
    from lendwood.methods.subspaces import assemble
    from lendwood.methods.tuned import styles
    from lendwood.methods.tuned.styles import Style, boosted_member
    from lendwood.schema.sample import Sample

    if all_rows:
        styles.FEWEST_ROWS = styles.MOST_ROWS = 10**15

    def fit(x, y):
        sample = Sample(
            y, np.ones(len(y)), values=x, category_counts=np.zeros(x.shape[1], np.int32)
        )
        data, features = bin_sample(sample, Settings())
        style = Style(DEPTH, 4, True, COLUMNS, RATE, 1.0)
        member = boosted_member(sample, data, style, RATE, TREES, seed=1)
        model = replace(assemble([member], "log-odds", "sum"), features=features)
        return model.probability, model.contributions

    return fit


def lightgbm(**more):
    import lightgbm

    def fit(x, y):
        settings = {"objective": "binary", "max_depth": DEPTH, "num_leaves": 2**DEPTH, **more}
        settings |= {"learning_rate": RATE, "feature_fraction": COLUMNS, "verbose": -1}
        model = lightgbm.train(settings, lightgbm.Dataset(x, y), TREES)
        return model.predict, lambda rows: model.predict(rows, pred_contrib=True)

    return fit


def xgboost():
    import xgboost

    def fit(x, y):
        settings = {"objective": "binary:logistic", "max_depth": DEPTH, "eta": RATE}
        settings["colsample_bytree"] = COLUMNS
        model = xgboost.train(settings, xgboost.QuantileDMatrix(x, y), TREES)
        return model.inplace_predict, lambda rows: model.predict(
            xgboost.DMatrix(rows), pred_contribs=True
        )

    return fit


def catboost():
    import catboost

    def fit(x, y):
        model = catboost.CatBoostClassifier(
            TREES, RATE, DEPTH, rsm=COLUMNS, verbose=False, allow_writing_files=False
        ).fit(x, y)
        return (
            lambda rows: model.predict(rows, prediction_type="RawFormulaVal"),
            lambda rows: model.get_feature_importance(catboost.Pool(rows), type="ShapValues"),
        )

    return fit


ENGINES = {
    "lendwood": lendwood,
    "lendwood, all rows": lambda: lendwood(all_rows=True),
    "LightGBM": lightgbm,
    "LightGBM, GOSS": lambda: lightgbm(data_sample_strategy="goss"),
    "XGBoost": xgboost,
    "CatBoost": catboost,
}


def measure(engine, folder):
    """In the engine's own process, so that the peak memory is its alone."""
    import resource

    x, y, new = (np.load(folder / f"{name}.npy") for name in ("x", "y", "new"))
    fit = ENGINES[engine]()
    for use in fit(x[:3000], y[:3000]):  # loads compiled code
        use(x[:1000])
    fitting, (predict, explain) = timed(lambda: fit(x, y))
    memory = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    predicting, _ = timed(lambda: predict(x), repeats=1 if "LightGBM" in engine else 2)
    explaining, _ = timed(lambda: explain(x[:EXPLAINED_ROWS]))
    np.save(folder / "scores.npy", predict(new))
    print(json.dumps([fitting, memory, len(x) / predicting / 1e6, EXPLAINED_ROWS / explaining]))


def run_shape(title, frame, engines=ENGINES):
    """Train on five sixths of the rows; the AUC is on the rest. Categories enter as codes."""
    import polars as pl
    from sklearn.metrics import roc_auc_score

    values = frame.drop("risky").with_columns(pl.col(pl.String).rank("dense")).to_numpy(order="c")
    risky, cut, rows = frame["risky"].to_numpy() == 1, len(frame) * 5 // 6, []
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for name, array in (("x", values[:cut]), ("y", risky[:cut]), ("new", values[cut:])):
            np.save(folder / f"{name}.npy", array)
        for engine in engines:
            printed = timed_process([sys.executable, "-m", "benchmarks.engine", engine, folder])[2]
            auc = roc_auc_score(risky[cut:], np.load(folder / "scores.npy"))
            rows.append([engine, f"{auc:.4f}", *json.loads(printed)])
    header = ["Engine", "AUC", "Fit, s", "Peak, MB", "Million PDs/s", "Rows explained/s"]
    show(f"Like for like: {title}, {cut:,} × {values.shape[1]} (simulated)", header, rows)


def main():
    from benchmarks.datasets import SHAPES, simulated

    for title, shape in SHAPES.items():
        run_shape(title, simulated(60_000 if "columns" in shape else 1_200_000, **shape))


if __name__ == "__main__":
    if len(sys.argv) == 3:
        measure(sys.argv[1], Path(sys.argv[2]))
    else:
        main()
