import shutil
import subprocess

import pypdfium2 as pdfium
import pytest

import ua_statute_platform as ua
from tests.driving import ua_statute
from ua_statute_platform.reporting.paper.cells import Cell, PaperTable
from ua_statute_platform.reporting.paper.typesetting import latex_preview, latex_table, markdown_table

needs_latex = pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")


def compiled(folder):
    done = subprocess.run(
        ["pdflatex", "-halt-on-error", "-no-shell-escape", "preview.tex"],
        cwd=folder,
        capture_output=True,
        stdin=subprocess.DEVNULL,
    )
    assert done.returncode == 0 and b"Overfull" not in done.stdout, done.stdout.decode(errors="replace")[-1500:]
    return " ".join(page.get_textpage().get_text_range() for page in pdfium.PdfDocument(folder / "preview.pdf"))


@pytest.fixture(scope="module")
def paper(decaying, tmp_path_factory):
    folder = tmp_path_factory.mktemp("paper")
    ua_statute("export", "paper", "--output", folder, "--year", 2022, "--home", decaying.home.root)
    return folder


def test_the_tables_hold_the_stored_figures_with_marks_and_the_figures_fit_a_column(paper, decaying):
    rows = ua.export("metrics", decaying.home, years=[2022], protocols=["strict"], rankers=["adamic_adar_candidate"])
    row = rows.to_pylist()[0]
    assert rf"{row['value']:.3f}\*\*\* [{row['ci_low']:.3f}, {row['ci_high']:.3f}]" in (
        paper / "tables/hit_at_k.md"
    ).read_text("utf-8")
    names = {"snapshots", "hit_at_k", "mrr_by_year", "verdict", "protocols", "by_code", "by_frequency"}
    assert (
        {file.stem for file in paper.glob("tables/*.tex")} == {file.stem for file in paper.glob("tables/*.md")} == names
    )
    assert all("Synthetic data" in file.read_text("utf-8") for file in paper.glob("tables/*"))
    assert {file.stem for file in paper.glob("figures/*.pdf")} == {
        file.stem for file in decaying.home.report.parent.glob("figures/*.svg")
    }
    for file in paper.glob("figures/*.pdf"):
        (page,) = pdfium.PdfDocument(file)
        assert page.get_width() == 240 and "Synthetic data" in page.get_textpage().get_text_range()


@needs_latex
def test_the_preview_compiles(paper, tmp_path):
    assert "MRR and Hit@k in 2022" in compiled(shutil.copytree(paper, tmp_path / "copy"))


@needs_latex
def test_a_name_stays_text(tmp_path):
    name = r"[x] \input{nothing} $a_b$ & 5% #1 ^~ <b>|*"
    table = PaperTable("odd", name, [name, "MRR"], [[name, Cell(0.5, 0.4, 0.6)], [name, Cell(None)]], [name])
    (tmp_path / "odd.tex").write_text(latex_table(table))
    (tmp_path / "preview.tex").write_text(latex_preview({"odd.tex": latex_table(table)}))
    assert compiled(tmp_path).count("input{nothing}") == 5
    assert all(line.replace(r"\|", "").count("|") == 3 for line in markdown_table(table).splitlines()[2:6])
    assert "<b>" not in markdown_table(table)


def test_it_is_renewed_beside_other_files_but_never_over_an_edited_one(one_real_year, tmp_path):
    (tmp_path / "main.tex").write_text("mine")
    ua.export_paper(tmp_path, one_real_year.home)
    ua.export_paper(tmp_path, one_real_year.home, rankers=["degree"], protocol="paper")
    table = (tmp_path / "tables/hit_at_k.md").read_text("utf-8")
    assert "`paper`" in table and "adamic" not in table and (tmp_path / "main.tex").read_text() == "mine"
    (tmp_path / "tables/hit_at_k.md").write_text("edited")
    with pytest.raises(ua.InputError, match=r"hit_at_k\.md is your own or was edited"):
        ua.export_paper(tmp_path, one_real_year.home)
