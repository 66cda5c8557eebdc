"""Simulated files that try to fool validation, and books that monitoring must judge rightly."""

import numpy as np
import polars as pl

import lendwood

NO_SKILL = (
    *("copies", "near copies", "oversampled defaults", "oversampled with jitter"),
    *("text ids", "numeric ids", "long ids, no period", "invoices"),
)
UNCHANGED = (
    *("independent firms", "panel, few cores", "one quarter", "new cores"),
    *("approved only", "approved half", "anchored, at the anchor", "anchored, as the sample"),
)
CHANGES = "shift of one deviation", "flipped flag", "doubled default rate"
_RATINGS = np.array(["AAA", "AA", "A", "BBB", "BB"])


def no_skill(kind, seed):
    """A file in which nothing predicts a new firm's outcome."""
    draws = np.random.default_rng([1, seed])
    count, width = int(draws.integers(100, 400)), int(draws.integers(4, 12))
    risky = draws.random(count) < draws.uniform(0.15, 0.4)
    if "copies" in kind:
        times = draws.integers(2, 4, count)
    else:
        times = np.where(risky, 4, 1) if "oversampled" in kind else draws.integers(3, 9, count)
    firm = np.repeat(np.arange(count), times)
    is_panel = kind in NO_SKILL[4:]
    spread = draws.uniform(0.1, 1) if is_panel else 0.03 * ("near" in kind or "jitter" in kind)
    values = draws.normal(size=(count, width))[firm] * (kind != "invoices")
    values += spread * draws.normal(size=values.shape)
    columns = {f"x{j}": column.round(4) for j, column in enumerate(values.T)}
    ids = {
        "text ids": np.array([f"Co {number}" for number in draws.permutation(count)]),
        "numeric ids": draws.permutation(count) + 1,
        "long ids, no period": draws.choice(9 * 10**8, count, replace=False) + 10**8,
        "invoices": draws.choice(9000, count, replace=False) + 1000,
    }
    if is_panel:
        columns[draws.choice(["counterparty", "account", "tax number", "单位", "k"])] = ids[kind][
            firm
        ]
    if kind in ("text ids", "numeric ids"):
        columns["year"] = 2015 + np.arange(len(firm)) - (np.cumsum(times) - times)[firm]
    frame = pl.DataFrame({**columns, "risky": risky[firm].astype(int)})
    return frame[draws.permutation(len(frame))]


def book(seed, firms=1000, quarters=1, cores=0, core_seed=0, shift=0.0, flag=0.9):
    """Firms of one population, about a tenth of which default."""
    draws, world = np.random.default_rng([2, seed]), np.random.default_rng([3, core_seed])
    firm, quarter = np.divmod(np.arange(firms * quarters), quarters)
    x = draws.normal(size=(firms, 4))[firm] + 0.3 * draws.normal(size=(len(firm), 4))
    x[:, 0] += shift * x[:, 0].std()
    audited, sector = draws.random(firms)[firm] < flag, draws.integers(4, size=firms)[firm]
    late = (draws.random(firms) < 0.1)[firm] * draws.integers(1, 60, len(firm))
    log_odds = -2.7 + x[:, 0] - 0.8 * x[:, 1] + 0.3 * (sector == 0) - 0.4 * audited + late / 60
    columns = {
        "firm": [f"{seed}-{number}" for number in firm],
        "period": [f"{2020 + q // 4}Q{q % 4 + 1}" for q in quarter],
        **{f"x{j}": column.round(4) for j, column in enumerate(x.T)},
        "audited": audited.astype(int),
        "days_late": late,
        "sector": np.array(["retail", "mining", "farming", "building"])[sector],
    }
    if cores:
        core = draws.integers(cores, size=firms)[firm]
        ratios = world.normal(size=(3, cores, 1)) + 0.2 * world.normal(size=(3, cores, 8))
        columns |= {f"core_{j}": line[core, quarter].round(4) for j, line in enumerate(ratios)}
        columns["core_rating"] = _RATINGS[world.integers(5, size=cores)][core]
        log_odds += 0.4 * ratios[0][core, quarter]
    luck = draws.logistic(size=firms)[firm]
    return pl.DataFrame({**columns, "risky": (luck < log_odds).astype(int)})


def unchanged(kind, seed):
    """A model, and a later book of the population that it was trained on."""
    size = int(np.random.default_rng(seed).choice([500, 1000, 2000]))
    if kind in UNCHANGED[1:4]:
        shape = {"firms": size // 2, "quarters": 6, "cores": 12, "core_seed": seed}
        model = lendwood.train(book(2 * seed, **shape), risky=1)
        later = book(2 * seed + 1, **shape | {"core_seed": seed + 999 * (kind == "new cores")})
        return model, later.filter(period="2021Q1") if kind == "one quarter" else later
    anchor = {"default_rate": 0.03} if "anchored" in kind else {}
    model, later = lendwood.train(book(2 * seed, size), risky=1, **anchor), book(2 * seed + 1, 2000)
    pd = model.score(later, reasons=False)["pd"]
    if "approved" in kind:
        later = later.filter(pd < (model.cutoff if kind == "approved only" else pd.median()))
    return model, at_rate(later, 0.03) if kind == "anchored, at the anchor" else later


def changed(change, seed):
    """A model of 1,000 firms, and 1,000 later firms after one change."""
    model = lendwood.train(book(2 * seed), risky=1)
    if change == "doubled default rate":
        return model, doubled(book(2 * seed + 1), seed)
    sign = 1 if seed % 2 else -1
    how = {"flag": 0.1} if change == "flipped flag" else {"shift": sign}
    return model, book(2 * seed + 1, **how).drop("risky")


def doubled(frame, seed):
    """As many defaults again, drawn by the same risks."""
    danger = frame["x0"] - 0.8 * frame["x1"] + np.random.default_rng(seed).logistic(size=len(frame))
    danger = danger.set(frame["risky"] == 1, np.inf)
    return frame.with_columns(
        risky=(danger.rank("ordinal", descending=True) <= 2 * frame["risky"].sum()).cast(pl.Int8)
    )


def at_rate(frame, rate):
    """With defaults left out until they are that share."""
    kept = rate / (1 - rate) * (frame["risky"] == 0).sum()
    return frame.filter((pl.col("risky") == 0) | (pl.col("risky").cum_sum() <= kept))
