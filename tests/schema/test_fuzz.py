"""Damaged input ends in a result or a LendwoodError. LENDWOOD_FUZZ_CASES makes the run longer."""

import os
import random
from contextlib import suppress

import pytest

from lendwood import LendwoodError
from lendwood.requests.data import Roles
from lendwood.schema.preparation import prepare
from lendwood.tables.read import read_table
from lendwood.wording.catalogue import LANGUAGES

CASES = int(os.environ.get("LENDWOOD_FUZZ_CASES", 150))
SEEDS = {
    "csv": 'Title\n\nfirm,period,x,r,y\n002415,2013Q4,"1,234.5",AA,1\n7,31/01/2014,(3),B,0\n'
    "8,2014年6月,12%,A-,0\nSource: us\n",
    "arff": "% c\n@relation r\n@attribute 'a b' real\n@attribute c {x,'y z'}\n"
    "@attribute period date yyyy-MM-dd\n@attribute y {0,1}\n@data\n"
    "1,x,2020-01-01,0,{2}\n{0 2,1 'y z',3 1}\n?,?,?,1\n",
    "jsonl": '{"firm": 7, "period": "2013-12", "x": 1.5, "y": 1}\n'
    '{"firm": "002415", "period": 2014, "x": "1,5", "r": "AA", "y": 0}\n',
}
PIECES = [
    *(piece.encode() for piece in "\"',;\n\r\t {}[]%?\0\\-.(（万²٣\ufeff*"),
    *(b"\xff", b"e999", b"9" * 25, b"9" * 400, b"inf", b"null", b"true", b"\\ud800", b"[1]"),
]


def damaged(seed, chance):
    data = bytearray(seed.encode())
    for _ in range(chance.choice([1, 1, 2, 5])):
        at = chance.randrange(len(data) + 1)
        copy = data[chance.randrange(len(data) + 1) :][:20]
        data[at : at + chance.choice([0, 0, 1, 4])] = chance.choice([*PIECES, b"", b"", copy])
    return bytes(data)


@pytest.mark.parametrize("extension", SEEDS)
def test_damaged_files_end_in_clean_errors(tmp_path, extension):
    chance, path, results = random.Random(1), tmp_path / f"book.{extension}", 0
    for _ in range(CASES):
        path.write_bytes(damaged(SEEDS[extension], chance))
        with suppress(LendwoodError):
            table = read_table(path)
            data = prepare(table, Roles(risky=1), as_declared=chance.random() < 0.3)
            assert all(line.text(lang) for line in data.describe() for lang in LANGUAGES)
            assert data.schema.encode(table, skip_bad_rows=True).values.shape[0] == len(table)
            results += 1
    assert 0 < results < CASES
