"""The paper's 18 indicators by name (its Table 1), and their four factor groups."""

# group: (English, Chinese)
GROUPS = {
    "applicant": ("Applicant factors", "申请人因素"),
    "counterparty": ("Counterparty factors", "交易对手因素"),
    "items": ("Items' characteristics", "融资项下资产特征"),
    "operation": ("Operating conditions", "供应链运营状况"),
    "other": ("Other columns", "其他指标"),
}
# code: (English, Chinese, group)
INDICATORS = {
    "R1": ("Current ratio", "流动比率", "applicant"),
    "R2": ("Quick ratio", "速动比率", "applicant"),
    "R3": ("Cash ratio", "现金比率", "applicant"),
    "R4": ("Working capital turnover", "营运资本周转率", "applicant"),
    "R5": ("Return on equity", "净资产收益率", "applicant"),
    "R6": ("Profit margin on sales", "销售净利率", "applicant"),
    "R7": ("Return on total assets", "总资产报酬率", "applicant"),
    "R8": ("Total assets growth", "总资产增长率", "applicant"),
    "R9": ("Core enterprise's credit rating", "核心企业信用评级", "counterparty"),
    "R10": ("Core enterprise's quick ratio", "核心企业速动比率", "counterparty"),
    "R11": ("Core enterprise's capital turnover", "核心企业总资产周转率", "counterparty"),
    "R12": ("Core enterprise's profit margin", "核心企业销售净利率", "counterparty"),
    "R13": ("Quality of the trade goods", "交易货物特征", "items"),
    "R14": ("Receivables collection period", "应收账款回收期", "items"),
    "R15": ("Receivables turnover", "应收账款周转率", "items"),
    "R16": ("Industry trend", "行业趋势", "operation"),
    "R17": ("Trading relationship", "交易时长与频率", "operation"),
    "R18": ("SME's credit rating", "中小企业信用评级", "operation"),
}


def label(column: str, lang: str = "en") -> str:
    """`R1` becomes `Current ratio (R1)`. Any other column keeps its name."""
    if column not in INDICATORS:
        return column
    english, chinese, _ = INDICATORS[column]
    return f"{chinese}（{column}）" if lang == "zh" else f"{english} ({column})"


def group_of(column: str) -> str:
    """A key of `GROUPS`."""
    return INDICATORS[column][2] if column in INDICATORS else "other"


def group_label(group: str, lang: str = "en") -> str:
    return GROUPS[group][lang == "zh"]
