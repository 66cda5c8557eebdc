"""The unit and currency that a title, a header or a cell states, and a header without them."""

import re
import unicodedata

from lendwood.schema.names import name_key

_SIZES = {
    **{
        "元": 1.0,
        "百元": 1e2,
        "千元": 1e3,
        "万元": 1e4,
        "十万元": 1e5,
        "百万元": 1e6,
        "千万元": 1e7,
    },
    **{"亿元": 1e8, "千": 1e3, "万": 1e4, "百万": 1e6, "亿": 1e8, "yuan": 1.0, "ones": 1.0},
    **dict.fromkeys(("thousand", "thousands", "000", "000s", "k"), 1e3),
    **dict.fromkeys(("million", "millions", "m", "mn", "mm"), 1e6),
    **dict.fromkeys(("billion", "billions", "bn"), 1e9),
}
_SIMPLIFIED = str.maketrans("單萬億仟圓幣額", "单万亿千元币额")
_SPELLINGS = {
    "CNY": "cny,rmb,¥,人民币,renminbi,chinese yuan",
    "USD": "usd,us$,$,美元,美金,us dollars,us dollar",
    "HKD": "hkd,hk$,港元,港币",
    "TWD": "twd,nt$,新台币",
    "EUR": "eur,€,欧元",
    "GBP": "gbp,£,英镑",
    "JPY": "jpy,日元",
}
_CURRENCIES = {name: code for code, names in _SPELLINGS.items() for name in names.split(",")}
MONEY = f"(?:{'|'.join(map(re.escape, _CURRENCIES))})"
_SIZE = "|".join(sorted(_SIZES, key=len, reverse=True))
_UNIT = rf"(?:(?:金额)?单位:? ?|units?: ?|in )?{MONEY}? ?(?:in )?['’]?({_SIZE})?(?: of)? ?{MONEY}?"
_STATED = re.compile(
    rf"(?:单位(?: ?[:\t]\s*|均?为)|\bunits?:\s*|\( ?|人民币){MONEY}? ?['’]?({_SIZE})"
    rf"(?![a-z0-9])(?=$|[\s(),;。]|{MONEY})"
    rf"|(?:\bin|{MONEY}) ?(?:{MONEY} ?)?(thousand|million|billion|['’]000)"
)
_BEFORE_A_CURRENCY = r"(?:(?:单位|币种|\bcurrency|\bunits?)(?: ?[:\t]\s*|均?为)|\( ?|\bin )"
_NAMED = re.compile(rf"{_BEFORE_A_CURRENCY}(?:(?:{_SIZE})(?: of)?,? ?)?({MONEY})(?:{_SIZE})?(?!\w)")
_ANYWHERE = re.compile(rf"(?<![a-z])({MONEY})(?![a-z])")
_YUAN = re.compile(rf"(?:{_BEFORE_A_CURRENCY}|[_/])[十百千万亿]*元(?!\w)")
_ASIDE = re.compile(rf"\((?:{_UNIT}|[^()]*(?:填列|或)[^()]*)\)|[_/](?:[十百千万亿]*元)$")
_LEAD = re.compile(
    r"^(?:[一二三四五六七八九十]+[、.]|\([一二三四五六七八九十0-9]+\)|[0-9]+[、.]|[加减]:|其中:|less:|add:|[*△▲\s])+"
)


def unit_of(cell: str) -> float | None:
    """Of a cell that is nothing but a unit, such as 万元 or USD '000."""
    found = re.fullmatch(_UNIT, _plain(cell).strip("() "))
    return _SIZES.get(found[1] or "元") if found and found[0] else None


def name_of_unit(size: float) -> str:
    """One that implies no currency where there is such, and nothing for ones."""
    names = [name for name, its in _SIZES.items() if its == size != 1]
    return next((name for name in names if name.isascii() or name == "万"), "".join(names[:1]))


def stated_unit(text: str) -> float | None:
    """Of a title or a header, such as 单位：万元 or Revenue (in thousands)."""
    found = _STATED.search(_plain(text))
    return _SIZES[(found[1] or found[2]).lstrip("'’")] if found else None


def named_currency(text: str) -> str | None:
    """Of a title, such as 单位：万美元, in which a firm's name could hold one too."""
    found = _NAMED.search(_plain(text))
    return _CURRENCIES[found[1]] if found else None


def currency_in(text: str) -> str | None:
    """Of a header or a cell, such as 折人民币余额 or amount_usd."""
    found = _ANYWHERE.search(_plain(text))
    return _CURRENCIES[found[1]] if found else None


def stated_currency(text: str) -> str | None:
    """元 is the yuan only where no other is named, since any currency is counted in 元."""
    return named_currency(text) or ("CNY" if _YUAN.search(_plain(text)) else None)


def unit_words(text: str) -> str:
    """What a title states, as a cell would: 万元, or thousand USD."""
    found = _STATED.search(_plain(text))
    return " ".join(filter(None, [found and (found[1] or found[2]), named_currency(text)]))


def label_key(label: str) -> str:
    """What `四、净利润（净亏损以“-”号填列）` and `净利润(万元)` share with `净利润`."""
    return name_key(_LEAD.sub("", _ASIDE.sub("", _plain(label))).rstrip(": "))


def _plain(text: str) -> str:
    return unicodedata.normalize("NFKC", text[:300]).casefold().strip().translate(_SIMPLIFIED)
