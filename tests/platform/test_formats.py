import csv
import io

import pyarrow as pa
import pytest

from ua_statute_platform.reporting.formats import write_csv


def through_csv(table):
    sink = io.BytesIO()
    write_csv(table.to_reader(), sink)
    return list(csv.reader(io.StringIO(sink.getvalue().decode("utf-8-sig"), newline="")))


@pytest.mark.parametrize("formula", ["=1+1", "+1+1", "-2+3", "@SUM(A1)", "-A1", "\t=1"])
def test_a_formula_stays_text(formula):
    assert through_csv(pa.table({"code": [formula]})) == [["code"], [f"'{formula}"]]


def test_other_values_are_as_they_were():
    table = pa.table({"code": ['민법, "a"\nb'], "id": ["-12"], "change": [-0.5], "ids": [[1, 2]]})
    assert through_csv(table)[1] == ['민법, "a"\nb', "-12", "-0.5", "1 2"]


def test_an_empty_table_keeps_its_header():
    assert through_csv(pa.table({"a": pa.array([], pa.int8()), "b": pa.array([], pa.string())})) == [["a", "b"]]
