"""A workbook to fill in with statements, links and events."""

from pathlib import Path

import xlsxwriter

from lendwood.runtime.outputs import atomic_path

_TEXT, _DATE, _AMOUNT = "@", "yyyy-mm-dd", "#,##0.00"
# sheet: {column: (cell format, English, Chinese)}
_SHEETS = {
    "statements": {
        "firm": (_TEXT, "The id of an SME or a core enterprise", "企业代码（含核心企业）"),
        "period": (_DATE, "The last day of the quarter or year", "报告期末日"),
        "published": (_DATE, "When the statement came out (optional)", "公告日期（选填）"),
        "cash": (_AMOUNT, "Cash. Keep one unit for all of a firm's amounts", "货币资金"),
        "receivables": (_AMOUNT, "Accounts receivable", "应收账款"),
        "inventory": (_AMOUNT, "Inventory; 0 if there is none", "存货（没有则填 0）"),
        "current_assets": (_AMOUNT, "Total current assets", "流动资产合计"),
        "total_assets": (_AMOUNT, "Total assets", "资产总计"),
        "current_liabilities": (_AMOUNT, "Total current liabilities", "流动负债合计"),
        "equity": (_AMOUNT, "Total equity", "所有者权益合计"),
        "revenue": (_AMOUNT, "Revenue, year to date", "营业收入（本年累计）"),
        "interest_expense": (_AMOUNT, "Interest, year to date (optional)", "利息费用（选填）"),
        "total_profit": (_AMOUNT, "Profit before tax, year to date", "利润总额（本年累计）"),
        "net_profit": (_AMOUNT, "Profit after tax, year to date", "净利润（本年累计）"),
    },
    "links": {
        "firm": (_TEXT, "The SME's id. The whole sheet is optional", "中小企业代码（本表选填）"),
        "core": (_TEXT, "The id of the core enterprise that it trades with", "核心企业代码"),
        "start": (_DATE, "When the link began, or its scores changed", "开始或评分变动日期"),
        "end": (_DATE, "When it ended; blank if it has not", "结束日期（未结束则留空）"),
        "core_rating": (_TEXT, "R9: the core enterprise's rating, AAA to D", "核心企业信用评级"),
        "goods": ("General", "R13: your score of the trade goods", "交易货物特征评分"),
        "industry_trend": ("General", "R16: your score of the industry's trend", "行业趋势评分"),
        "relationship": ("General", "R17: your score of the relationship", "交易时长与频率评分"),
        "sme_rating": (_TEXT, "R18: the SME's rating, AAA to D", "中小企业信用评级"),
    },
    "events": {
        "firm": (_TEXT, "The SME's id. The whole sheet is optional", "中小企业代码（本表选填）"),
        "date": (_DATE, "When it defaulted or was marked *ST", "违约或被实施 *ST 的日期"),
        "end": (_DATE, "When it recovered; blank if it has not", "恢复日期（未恢复则留空）"),
    },
}


def write_template(path: str | Path) -> None:
    with atomic_path(path) as draft, xlsxwriter.Workbook(draft) as book:
        heading = book.add_format({"bold": True, "bg_color": "#DDE6F0"})
        for name, columns in _SHEETS.items():
            sheet = book.add_worksheet(name)
            sheet.freeze_panes(1, 0)
            sheet.write_row(0, 0, columns, heading)
            for index, (cell_format, _, _) in enumerate(columns.values()):
                sheet.set_column(index, index, 18, book.add_format({"num_format": cell_format}))
        guide = book.add_worksheet("guide")
        guide.write_row(0, 0, ("Sheet", "Column", "What to enter", "填写说明"), heading)
        guide.set_column(0, 1, 18)
        guide.set_column(2, 3, 50)
        entries = [
            (name, column, *meanings)
            for name, columns in _SHEETS.items()
            for column, (_, *meanings) in columns.items()
        ]
        for row, entry in enumerate(entries, 1):
            guide.write_row(row, 0, entry)
