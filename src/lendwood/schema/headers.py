"""The headers by which statements, links, events and loans name their columns.

Case, width, spaces and underscores do not matter. In each list the earliest header found wins.
"""

from lendwood.schema.names import FIRM_NAMES, PERIOD_NAMES

Headers = dict[str, tuple[str, ...]]


def _headers(text: str) -> tuple[str, ...]:
    return tuple(text.split())


BALANCES: Headers = {
    "cash": _headers("cash A001101000 货币资金 money_cap cash_and_cash_equivalents"),
    "receivables": _headers(
        "receivables A001111000 应收账款 accounts_receiv accounts_receivable account_receivable "
        "accounts_receivables trade_receivables 应收账款净额 应收帐款"
    ),
    "inventory": _headers("inventory A001123000 存货 inventories 存货净额"),
    "current_assets": _headers(
        "total_current_assets current_assets A001100000 流动资产合计 total_cur_assets"
    ),
    "total_assets": _headers("total_assets A001000000 资产总计 资产合计 资产总额 总资产"),
    "current_liabilities": _headers(
        "total_current_liabilities current_liabilities A002100000 流动负债合计 total_cur_liab"
    ),
    "equity": _headers(
        "total_equity equity A003000000 所有者权益(或股东权益)合计 total_hldr_eqy_inc_min_int "
        "所有者权益合计 股东权益合计 total_shareholders'_equity shareholders'_equity "
        "shareholders_equity stockholders'_equity stockholders_equity owners'_equity"
    ),
}
FLOWS: Headers = {
    "revenue": _headers(
        "revenue B001101000 营业收入 operating_revenue revenues sales net_sales total_revenue"
    ),
    "interest_expense": _headers("interest_expense 利息费用 其中:利息费用 interest_expenses"),
    "total_profit": _headers(
        "total_profit B001000000 利润总额 profit_before_tax pretax_profit pre-tax_profit "
        "pretax_income income_before_tax"
    ),
    "net_profit": _headers("net_profit B002000000 净利润 n_income net_income profit_after_tax"),
}
ITEMS = BALANCES | FLOWS

LISTED_NAMES = _headers("ShortName 证券简称 股票简称 公司简称 证券名称 股票名称")
NAMES = (*LISTED_NAMES, *_headers("name firm_name company_name 企业名称 公司名称 名称"))
_FIRM = (*FIRM_NAMES, "code", "代码")
STATEMENTS: Headers = {
    "firm": (*_FIRM, "id", "name"),
    "period": PERIOD_NAMES,
    # CSMAR's DeclareDate is not here: it dates a correction, not the filing.
    "published": _headers(
        "published f_ann_date ann_date 公告日期 publication_date publish_date published_date "
        "published_on announcement_date filing_date filed 披露日期 实际披露日期 发布日期"
    ),
    "name": NAMES,
    "scope": _headers("scope Typrep 报表类型 report_type 类型 statement_type"),
    **ITEMS,
}

_CORE = _headers(
    "core core_id core_enterprise core_firm core_company buyer 核心企业 核心企业代码 核心企业名称"
)
_CORE_RATING = _headers("core_rating R9 core_credit_rating 核心企业评级 核心企业信用评级")
_END = _headers("end end_date to until valid_to 结束日期 终止日期")
_START = _headers("start start_date from since valid_from 开始日期 起始日期")
LINKS: Headers = {
    "firm": _FIRM,
    "core": _CORE,
    "start": (*_START, *_headers("period date 日期 报告期")),
    "end": _END,
    "R9": _CORE_RATING,
    "R13": _headers("goods R13 trade_goods goods_score 交易货物特征"),
    "R16": _headers("industry_trend R16 industry_score 行业趋势"),
    "R17": _headers("relationship R17 trading_relationship relationship_score 交易时长与频率"),
    "R18": _headers("sme_rating R18 firm_rating sme_credit_rating 中小企业信用评级"),
}
EVENTS: Headers = {
    "firm": (*_FIRM, "id", "name"),
    "date": (
        *_headers("date event_date default_date st_date 违约日期 实施日期 实施ST日期 戴帽日期"),
        *_START,
        *_headers("日期 period"),
    ),
    "end": (*_END, "摘帽日期", "撤销日期"),
    "event": _headers("event type event_type kind status 事件 类型 事件类型"),
}
LOANS: Headers = {
    "pd": ("pd",),
    "exposure": _headers("exposure ead 风险敞口 敞口"),
    "core": _CORE,
    "core_pd": _headers("core_pd 核心企业违约概率"),
    "core_rating": _CORE_RATING,
    "guarantee": _headers("guarantee guarantee_share guaranteed_share guaranteed 担保比例"),
    "lgd": _headers("lgd 违约损失率"),
    "loan": _headers("loan loan_id 贷款编号"),
    "firm": FIRM_NAMES,
    "period": PERIOD_NAMES,
    "decision": ("decision",),
}
