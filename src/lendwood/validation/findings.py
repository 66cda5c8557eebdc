"""Verdicts and alarms: a code with its figures, and its sentence in English and in Chinese."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from lendwood.wording.errors import LendwoodError
from lendwood.wording.plain import plain

LANGUAGES = ("en", "zh")
LEVELS = ("alarm", "warning", "note", "good")

_AUC = "AUC {auc:.3f}, 95% interval {low:.3f} to {high:.3f}"
_AUC_ZH = "AUC {auc:.3f}，95% 区间 {low:.3f} 至 {high:.3f}"
_LEAD = "{difference:.3f} AUC (95% interval {low:.3f} to {high:.3f})"
_LEAD_ZH = "{difference:.3f}（95% 区间 {low:.3f} 至 {high:.3f}）"

# code: (level, English, Chinese)
_SENTENCES = {
    # The verdicts of train.
    "no_skill": (
        "alarm",
        f"The model has no skill: on firms that it did not see it cannot be told from chance "
        f"({_AUC}). Do not lend on it.",
        f"模型没有区分能力：在未见过的企业上与随机猜测无法区分（{_AUC_ZH}）。请勿据此放贷。",
    ),
    "weak_skill": (
        "warning",
        f"The model ranks unseen firms better than chance, but weakly ({_AUC}).",
        f"模型对未见过企业的排序优于随机，但区分能力较弱（{_AUC_ZH}）。",
    ),
    "fair_skill": (
        "good",
        f"The model ranks unseen firms fairly well ({_AUC}).",
        f"模型对未见过的企业有较好的区分能力（{_AUC_ZH}）。",
    ),
    "strong_skill": (
        "good",
        f"The model ranks unseen firms well ({_AUC}).",
        f"模型对未见过的企业有很强的区分能力（{_AUC_ZH}）。",
    ),
    "doubtful_skill": (
        "alarm",
        f"The figures ({_AUC}) cannot be trusted until the likely leak is ruled out.",
        f"在排除疑似信息泄漏之前，验证结果（{_AUC_ZH}）不可采信。",
    ),
    # The data.
    "leak": (
        "alarm",
        "Likely leak: {column} alone separates the outcomes almost perfectly. If it is not known "
        "when the loan is decided, leave it out with --ignore.",
        "疑似信息泄漏：仅凭 {column} 一列即可几乎完全区分结果。若审批时无法得知该列，"
        "请用 --ignore 将其排除。",
    ),
    "few_risky": (
        "warning",
        "Only {count} firms are risky, so every figure is uncertain.",
        "风险企业仅有 {count} 家，各项指标的不确定性较大。",
    ),
    "optimistic_folds": (
        "note",
        "Firms repeat. Random folds, which put a firm on both sides, give an optimistic AUC of "
        "{random:.3f}; with whole firms held out it is {auc:.3f}.",
        "同一企业有多条记录。随机分折会使同一企业同时进入训练集和测试集，得到偏乐观的 AUC "
        "{random:.3f}；按企业整体留出时为 {auc:.3f}。",
    ),
    # Out of time.
    "no_out_of_time": (
        "note",
        "There is no out-of-time figure: it needs {needed} risky and {needed} non-risky rows on "
        "each side, and there are too few. The last period, {period}, has {test_risky} risky rows "
        "of {test_rows}; earlier rows whose horizon ends by then have {training_risky} of "
        "{training_rows}.",
        "样本太少，未做跨期验证：训练与测试两侧各需至少 {needed} 条风险记录和 {needed} 条非风险"
        "记录。最后一期（{period}）共 {test_rows} 条，其中风险 {test_risky} 条；表现期在此前"
        "结束的记录共 {training_rows} 条，其中风险 {training_risky} 条。",
    ),
    "worse_out_of_time": (
        "warning",
        "Trained on earlier periods and tested on {period}, the AUC falls from {auc:.3f} to "
        "{later:.3f}.",
        "以早期数据训练、在 {period} 上测试时，AUC 由 {auc:.3f} 降至 {later:.3f}。",
    ),
    # The PD.
    "not_anchored": (
        "note",
        "The PD is not anchored: it assumes that {rate:.2%} of firms turn risky, as in this "
        "sample. If the portfolio's rate differs, give --default-rate.",
        "违约概率未锚定：其假定风险企业占比与本样本相同，为 {rate:.2%}。若组合的实际违约率不同，"
        "请用 --default-rate 指定。",
    ),
    "anchored": (
        "note",
        "The PD is anchored to a default rate of {rate:.2%}. The sample's rate is {sample:.2%}, "
        "and calibration is tested at that rate.",
        "违约概率已锚定至 {rate:.2%} 的违约率。样本中的风险占比为 {sample:.2%}，校准按此检验。",
    ),
    "miscalibrated": (
        "warning",
        "The grades' PDs do not fit their outcomes (Hosmer–Lemeshow p = {p:.2g}).",
        "各等级的违约概率与实际结果不符（Hosmer–Lemeshow 检验 p = {p:.2g}）。",
    ),
    "grade_too_low": (
        "warning",
        "The PD of grade {grade} is too low: {expected:.2%} expected, {actual:.2%} seen "
        "(Jeffreys p = {p:.2g}).",
        "等级 {grade} 的违约概率偏低：预期 {expected:.2%}，实际 {actual:.2%}"
        "（Jeffreys 检验 p = {p:.2g}）。",
    ),
    "one_sided_cutoff": (
        "warning",
        "The cut-off of {cutoff:.2%} refuses {refused:.1%} of firms, so it hardly decides.",
        "阈值 {cutoff:.2%} 拒绝了 {refused:.1%} 的企业，几乎起不到筛选作用。",
    ),
    # One method against another.
    "clear_lead": (
        "good",
        f"{{method}} ranks best, and its lead over {{over}} of {_LEAD} is beyond noise.",
        f"{{method}} 排序能力最强，其 AUC 比 {{over}} 高 {_LEAD_ZH}，超出随机波动范围。",
    ),
    "lead_within_noise": (
        "note",
        f"{{method}} ranks best, but its lead over {{over}} of {_LEAD} is within noise.",
        f"{{method}} 排序能力最强，但其 AUC 仅比 {{over}} 高 {_LEAD_ZH}，在随机波动范围之内。",
    ),
    "one_method": (
        "good",
        f"{{method}} ranks unseen firms better than chance ({_AUC}).",
        f"{{method}} 对未见过企业的排序优于随机（{_AUC_ZH}）。",
    ),
    "none_has_skill": (
        "alarm",
        f"No method shows skill: even {{method}} cannot be told from chance ({_AUC}).",
        f"各方法均没有区分能力：即使是 {{method}} 也与随机猜测无法区分（{_AUC_ZH}）。",
    ),
    "scorecard_as_good": (
        "note",
        "The scorecard is as good, within noise (AUC {scorecard:.3f} against {auc:.3f}), and is "
        "simpler to explain.",
        "评分卡表现相当，差异属随机波动（AUC {scorecard:.3f} 对 {auc:.3f}），且更易解释。",
    ),
    "scorecard_better": (
        "warning",
        "The scorecard ranks better than this model (AUC {scorecard:.3f} against {auc:.3f}). "
        "Consider --method scorecard.",
        "评分卡的排序优于本模型（AUC {scorecard:.3f} 对 {auc:.3f}），可考虑 --method scorecard。",
    ),
    "best_rate": (
        "note",
        "As in the paper, each subspace method is shown at its most accurate rate. The rate is "
        "chosen on the same folds, which flatters it a little.",
        "与论文一致，各随机子空间方法取其准确率最高的子空间比例。该比例在同一组分折上选出，结果略偏乐观。",
    ),
    # The verdicts of monitor.
    "stable": (
        "good",
        "No alarm: the firms resemble those in training, and their outcomes fit the model.",
        "无警报：当前企业与训练样本相近，实际结果与模型相符。",
    ),
    "stable_so_far": (
        "good",
        "No alarm: the firms resemble those in training. Outcomes have not been tested.",
        "无警报：当前企业与训练样本相近。尚未检验实际结果。",
    ),
    "watch": (
        "warning",
        "No alarm, but there are warnings to look into ({count}).",
        "无警报，但有 {count} 项提示需要关注。",
    ),
    "review": (
        "alarm",
        "The model needs review. Alarms raised: {count}.",
        "模型需要复核：共触发 {count} 项警报。",
    ),
    # What monitor finds.
    "score_shifted": (
        "warning",
        "The scores have shifted since training (PSI {psi:.2f}).",
        "评分分布较训练时有所偏移（PSI {psi:.2f}）。",
    ),
    "score_alarm": (
        "alarm",
        "The scores have shifted sharply since training (PSI {psi:.2f}).",
        "评分分布较训练时显著偏移（PSI {psi:.2f}）。",
    ),
    "column_shifted": (
        "warning",
        "{column} has shifted since training (PSI {psi:.2f}).",
        "{column} 的分布较训练时有所偏移（PSI {psi:.2f}）。",
    ),
    "column_alarm": (
        "alarm",
        "{column} has shifted sharply since training (PSI {psi:.2f}).",
        "{column} 的分布较训练时显著偏移（PSI {psi:.2f}）。",
    ),
    "concentrated": (
        "warning",
        "Firms crowd into fewer grades than in training (index {now:.2f}, from {then:.2f}).",
        "企业的等级分布比训练时更集中（集中度指数由 {then:.2f} 升至 {now:.2f}）。",
    ),
    "pd_too_low": (
        "alarm",
        "The PD is too low: {expected:.2%} expected, {actual:.2%} seen (Jeffreys p = {p:.2g}).",
        "违约概率偏低：预期 {expected:.2%}，实际 {actual:.2%}（Jeffreys 检验 p = {p:.2g}）。",
    ),
    "auc_fell": (
        "alarm",
        "The AUC on grades has fallen from {then:.3f} to {now:.3f} (p = {p:.2g}).",
        "按等级计算的 AUC 由 {then:.3f} 降至 {now:.3f}（p = {p:.2g}）。",
    ),
    "training_data": (
        "warning",
        "These are the rows that the model was trained on, so the back-tests flatter it and "
        "prove nothing.",
        "这些记录正是模型的训练样本，回测结果偏乐观，不能作为验证依据。",
    ),
    "one_outcome": (
        "note",
        "All {rows} known outcomes are alike, so the ranking cannot be tested.",
        "已知的 {rows} 条结果全部相同，无法检验排序能力。",
    ),
    "few_rows": (
        "note",
        "With only {count} firms, a shift would have to be very large to show.",
        "仅有 {count} 家企业，只有很大的偏移才能被检出。",
    ),
    "skipped_rows": (
        "warning",
        "Rows left out for an unreadable cell: {count}.",
        "因含无法读取的单元格而略去 {count} 行。",
    ),
}


@dataclass(frozen=True)
class Finding:
    code: str
    figures: Mapping[str, Any] = field(default_factory=dict)

    @property
    def level(self) -> str:
        """One of `LEVELS`."""
        return _SENTENCES[self.code][0]

    def text(self, lang: str = "en") -> str:
        return _SENTENCES[self.code][1 + LANGUAGES.index(lang)].format(**self.figures)

    def to_json(self) -> dict[str, Any]:
        figures = plain(self.figures)
        return {"code": self.code, "level": self.level, "figures": figures, "text": self.text()}


def finding(code: str, **figures: Any) -> Finding:
    return Finding(code, figures)


def gravest_first(findings: Iterable[Finding]) -> tuple[Finding, ...]:
    return tuple(sorted(findings, key=lambda found: LEVELS.index(found.level)))


def check_language(lang: str) -> str:
    if lang not in LANGUAGES:
        raise LendwoodError(f"There is no language {lang!r}. Use {' or '.join(LANGUAGES)}.")
    return lang
