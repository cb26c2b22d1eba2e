import os
import random
import zipfile

import numpy as np
import openpyxl
import pytest

from ppl.compiler.data import read_column, read_table, sheets
from ppl.errors import ModelError


@pytest.fixture
def saved(tmp_path):
    def save(content, name="d.csv"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return save


@pytest.fixture
def workbook(tmp_path):
    def save(**contents):
        book = openpyxl.Workbook()
        book.remove(book.active)
        for title, rows in contents.items():
            sheet = book.create_sheet(title)
            for row in rows:
                sheet.append(row)
        book.save(tmp_path / "b.xlsx")
        return tmp_path / "b.xlsx"

    return save


@pytest.mark.parametrize(
    "content",
    [
        "id,amount\n1,1.5\n2,-20\n",
        "\ufeffamount,id\r\n1.5,1\r\n-20,2",
        "id,amount\r1,1.5\r2,-20\r",
        "id\tamount\n1\t1,5\n2\t-20\n",
        "id;amount\n1;1,5\n2;-20\n",
        "id|amount\n1|1.5\n2|-20\n",
        "sep=;\nid;amount\n1;1.5\n2;-20\n",
        'id, " AMOUNT "\n1, "1,5"\n2, −20\n',
        "amount\n1,5\n-20\n\n\n",
        "Claims, 2024;;\n;;\nid;Amount;note\n1;1,5;1, 2, 3, 4, 5, 6\n;;\n2;-20;\n",
        "Amount\n\nid,amount\n1,1.5\n2,-20\n",
        'name,amount\n"a; b\nc",1.5\n"d; e",-20\n',
        "id,amount\n1,1.5,\n2,-20,\n",
        "id,amount\n1,1.5\n2,-20\n\nFigures are provisional\nChecked in May\n",
        "id,amount\n1,1.5\n2,-20\nSource: the ledger\n",
        "id,amount\n1,$1.50\n2,($20.00)\n",
        "id;amount\n1;1,50\u00a0€\n2;-20,00\u00a0€\n",
        "id,amount\n1,150%\n2,-2E+01\n",
        "Amount,amount\n7,1.5\n8,-20\n",
    ],
)
def test_column_as_spreadsheets_save_it(saved, content):
    assert read_column(saved(content), "amount").tolist() == [1.5, -20]


@pytest.mark.parametrize(
    ("content", "value"),
    [
        ('x,y\n"1,234.5",0', 1234.5),
        ("x;y\n1.234,5;0", 1234.5),
        ("x;y\n1\u202f234,5;0", 1234.5),
        ("x;y\n1’234.5;0", 1234.5),
        ('x,y\n"12,34,567",0', 1234567),
        ("x;y\n1.234.567;0", 1234567),
        ("x,y\n1.234,0", 1.234),
        ("x\n1.234", 1.234),
        ("x;y\n0,125;0", 0.125),
        ("x;y\n1.234;0,5", 1234),
        ("x;y\n1,234;0,5", 1.234),
        ('x,y\n"1,234",0.5', 1234),
        ("x;y\n1,1 %;0", 0.011),
    ],
)
def test_grouping_and_decimal_marks(saved, content, value):
    assert read_column(saved(content), "x").tolist() == [value]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a,x\n1,2\n3,\n5,6", r"d.csv, row 3, column `x`: the cell is blank"),
        ("a,x\n1,2\n3\n", "row 3, column `x`: the cell is blank"),
        ("a,x\n1,2\nflood,\n", "row 3, column `x`: the cell is blank"),
        ("x\n1\n\n2\n3", "row 3, column `x`: the cell is blank"),
        ("Title\n\na,x\n1,2\n\n3,n/a", "row 6, column `x`: `n/a` is not a number"),
        ("x\n1\n#N/A", "row 3.*not a number"),
        ("x\n1\nnan", "row 3.*not a number"),
        ("x\n1\n1e999", "row 3.*not a number"),
        ("x\n1\n1_0", "row 3.*not a number"),
        ("x\n1\n1.2.2024", "row 3.*not a number"),
        ("x\n1\n10-20", "row 3.*not a number"),
        ("x\n1\n5²", "row 3.*not a number"),
        ("x\n1\n(5", "row 3.*not a number"),
        ('a,x\n1,7\n2,"1,234"', "row 3.*ambiguous: it could be 1.234 or 1234"),
        ("a;x\n1;1.234", "row 2.*ambiguous"),
        ("x\n1,234", "row 2.*ambiguous"),
        ("a;x\n1;1.5\n2;2,5", "row 3.*decimal point"),
        ("a,x\n1,2\n3,1,234", "row 3.*3 cells"),
        ("a,x,note\n1,2,\n3,1,234,", "row 3.*4 cells"),
        ('a,x\n1,2\n"3,4\n5,6', "row 3.*quoted"),
        ("a,x\nb,1\nc,2\nTotal,3", "row 4.*summary"),
        ("x,x\n1,2", "two columns"),
        ("a,b\n1,2", "no column `x`(.|\n)*`a`, `b`"),
        ("a,x\n", "no rows"),
        ("", "empty"),
        ("x,é\n1,2".encode("cp1252"), "not UTF-8"),
        ("x\n1".encode("utf-16"), "not UTF-8"),
    ],
)
def test_column_errors_name_the_place(saved, content, message):
    with pytest.raises(ModelError, match=message):
        read_column(saved(content), "x")


@pytest.mark.parametrize(
    "content",
    [
        "1,.5\n.5,1",
        "a,b\n1,.5\n.5,1",
        ",a,b\na,1,.5\nb,.5,1",
        "a,b\na,1,.5\nb,.5,1",
        "Correlations;;\n;;\nrho;a;b\na;1;0,5\nb;50%;1\n",
        "Correlations\nYear,2024\n\n,a,b\na,1,.5\nb,.5,1\n\nSource: a survey",
        ",0,1\n0,1,.5\n1,.5,1",
        ",a,b\n0,1,.5\n1,.5,1",
        "id,1,2\n1,1,.5\n2,.5,1",
        ",2024,2025\na,1,.5\nb,.5,1",
        ",,,\n,a,1,.5,\n,b,.5,1,",
        "1;0,5\n0,5;1",
        "a,,name,b,remark\n1,,Bonds,.5,\n.5,,Shares,1,estimated",
    ],
)
def test_tables(saved, content):
    assert read_table(saved(content)).tolist() == [[1, 0.5], [0.5, 1]]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (",a,b\na,1,\nb,.5,1", "row 2, column C: the cell is blank"),
        ("1\n.5,1", "row 1, column B: the cell is blank"),
        (",.5\n.5,1", "row 1, column A: the cell is blank"),
        ("a,b\n?,?\n1,2", "row 2, column A: `\\?` is not a number"),
        ("a,b\nn/a,2\nn/a,4", "row 2, column A"),
        ("a,b,c\n1,,2\n3,,4", "row 2, column B: the cell is blank"),
        ("1,2\nx,4", "row 2, column A"),
        ("site,2024,2025\na,1,5", "header or a row of data"),
        ("a,b", "no numbers"),
    ],
)
def test_table_errors(saved, content, message):
    with pytest.raises(ModelError, match=message):
        read_table(saved(content))


def test_doubles_are_read_exactly(saved):
    values = np.random.default_rng(1).standard_cauchy(500) ** 9
    for mark, delimiter in (".,", ",;"):
        lines = [f"{k}{delimiter}{x!r}".replace(".", mark) for k, x in enumerate(values.tolist())]
        path = saved("\n".join([f"k{delimiter}x", *lines]))
        assert read_column(path, "x").tolist() == values.tolist()


def test_any_text_gives_numbers_or_a_model_error(saved):
    chance, outcomes = random.Random(1), set()
    pieces = [*'x1205,,,;;.."\n\n\n\t%-e( ', "x\n", "1,2\n", "Total"]
    for _ in range(1500):
        path = saved("".join(chance.choices(pieces, k=chance.randrange(16))))
        for read in (read_table, lambda path: read_column(path, "x")):
            try:
                values = read(path)
                assert values.size and np.isfinite(values).all()
                outcomes.add("read")
            except ModelError:
                outcomes.add("refused")
    assert outcomes == {"read", "refused"}


def test_workbook(workbook):
    path = workbook(
        Notes=[["Read me"]], Claims=[["Title"], [], ["id", "Amount"], ["a", 0], ["b", "2.5"]]
    )
    assert read_column(path, "amount").tolist() == [0, 2.5]
    assert read_table(path).tolist() == [[0], [2.5]]


def test_sheet_is_named_when_several_fit(workbook):
    path = workbook(Old=[["x"], [1]], New=[["x"], [2]])
    with pytest.raises(ModelError, match=r'"b\.xlsx#Old" or "b\.xlsx#New"'):
        read_column(path, "x")
    assert read_column(path.with_name("b.xlsx#New"), "x").tolist() == [2]
    with pytest.raises(ModelError, match="did you mean `New`"):
        read_table(path.with_name("b.xlsx#Neww"))


@pytest.mark.parametrize(
    ("cell", "message"), [("#DIV/0!", "#DIV/0!"), ("=A2*2", "no saved value"), (True, "True")]
)
def test_workbook_cells_that_are_not_numbers(workbook, cell, message):
    with pytest.raises(ModelError, match=f"b.xlsx#S, row 3, column `x`.*{message}"):
        read_column(workbook(S=[["x"], [1], [cell]]), "x")


def test_formula_gives_its_saved_value(workbook, tmp_path):
    source = zipfile.ZipFile(workbook(S=[["x"], [3], ["=A2*2"], [5]]))
    with zipfile.ZipFile(tmp_path / "c.xlsx", "w") as copy:
        for name in source.namelist():
            part = source.read(name).replace(b"<v></v>", b"<v />")
            copy.writestr(name, part.replace(b"<v />", b"<v>6</v>"))
    assert read_column(tmp_path / "c.xlsx", "x").tolist() == [3, 6, 5]


def test_files_that_cannot_be_read(saved, tmp_path):
    with pytest.raises(ModelError, match="not a readable workbook"):
        read_table(saved("1,2", "d.xlsx"))
    with pytest.raises(ModelError, match=r"did you mean `d\.xlsx`"):
        read_table(tmp_path / "D.xlsx2")
    os.mkfifo(tmp_path / "pipe.csv")
    for path in (tmp_path, tmp_path / "pipe.csv"):
        with pytest.raises(ModelError, match="not a regular file"):
            read_table(path)


def test_limits(saved, workbook, monkeypatch):
    monkeypatch.setattr(sheets, "MOST_CELLS", 100)
    monkeypatch.setattr(sheets, "MOST_ROWS", 10)
    for path in (saved("1\n" * 11), saved("1," * 101, "e.csv"), workbook(S=[{"ZZ": 1}])):
        with pytest.raises(ModelError, match="limit of 100 cells"):
            read_table(path)
    monkeypatch.setattr(sheets, "MOST_BYTES", 10_000)
    for path in (saved("1" * 10_001), workbook(S=[["a" * 30_000]])):
        with pytest.raises(ModelError, match="holds more than the limit"):
            read_table(path)


@pytest.mark.parametrize(
    "content",
    [
        "a,x\nb,1\nc,2\nProject total,3",
        "a,x\nb,100.4\nc,200.4\nTotal exposure,301",
        "a,x\nb,1\nc,2\n,3",
        "a,x\nb,1\nc,2\n\nd,3",
        "x\n120\n455\n87\n662",
    ],
)
def test_a_total_is_not_data(saved, content):
    with pytest.raises(ModelError, match="looks like a total"):
        read_column(saved(content), "x")


@pytest.mark.parametrize("formula", ["=SUM(B2:B3)", "=AVERAGE($B$2:$B$3)", "=SUBTOTAL(109,T[x])"])
def test_a_formula_over_the_rows_above_is_not_data(workbook, formula):
    with pytest.raises(ModelError, match=r"row 4.*a total of the rows above"):
        read_column(workbook(S=[["a", "x"], ["b", 1], ["c", 2], ["d", formula], ["e", 7]]), "x")


@pytest.mark.parametrize(
    ("content", "values"),
    [
        ("x\n1\n2\n3", [1, 2, 3]),
        ("a,x\nb,1\nc,2\nd,3", [1, 2, 3]),
        ("x\n.1\n.15\n.25\n.5", [0.1, 0.15, 0.25, 0.5]),
        ("x\n32\n32\n64\n128", [32, 32, 64, 128]),
        ("a,x\nDent,1\nFire,2\nTotal loss,9", [1, 2, 9]),
        ('a,x\nb,"£650,000"\nc,"-£5,000"\nd, £-  ', [650_000, -5000, 0]),
    ],
)
def test_honest_data_loads(saved, content, values):
    assert read_column(saved(content), "x").tolist() == values
