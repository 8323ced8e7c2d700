"""Every command and its Python call, on a small and a large input: python -m benchmarks.commands [small] [large].

The decisions are synthetic, from a seed that nothing was developed on. The baseline is a Python that only imports
PyArrow and DuckDB, below which no command that reads a table can go.
"""

import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from ua_statute_platform import evaluate
from ua_statute_platform.store.home import Home
from ua_statute_platform.synthetic.corpus import Corpus
from ua_statute_platform.synthetic.tables import decisions, write_decisions, write_edges

from .housing_bm25 import write_corpus
from .measuring import UA_STATUTE, best_seconds, measure

TIMED = "import time\n{imports}\nstarted = time.perf_counter()\n{call}\nprint(time.perf_counter() - started)"
SELECTION = "+evaluation_metrics,suggestion_model"


@dataclass(frozen=True)
class Size:
    decisions: int
    articles: int
    graph: int
    downloads: int
    housing_share: float


SIZES = {"small": Size(300, 100, 5_000, 100, 0.02), "large": Size(50_000, 2_000, 400_000, 2_000, 0.2)}


@dataclass(frozen=True)
class Case:
    name: str
    input: str
    words: list[object]
    call: str
    """In both, HOME stands for a home of their own, so that the call does not find the command's work done."""


def cases(folder: Path, size: Size) -> Iterator[Case]:
    corpus = Corpus.plain(seed=97, years=range(2024, 2025), articles=size.articles, text_bytes=12_000)
    texts, edges, draft = (str(folder / name) for name in ("decisions.parquet", "edges.parquet", "1.txt"))
    write_decisions(replace(corpus, decisions=size.decisions), Path(texts))
    write_edges(replace(corpus, decisions=size.graph), Path(edges))
    Path(draft).write_text(next(decisions(corpus))["text"][0].as_py(), "utf-8")
    many, graph, home = f"{size.decisions:,} decisions", f"{size.graph:,} decisions' edges", ["--home", "HOME"]
    source, amount = (draft, "one decision") if size is SIZES["small"] else (texts, many)
    few = ["--set", "min_citations=5"]

    yield Case("extract", amount, ["extract", source], f"extract({source!r})")
    yield Case("evaluate", graph, ["evaluate", edges], f"evaluate({edges!r})")
    yield Case("ingest", many, ["ingest", texts, *home], f"ingest({texts!r}, HOME)")
    for amount in (many, "the same, nothing new"):
        call = f"run(HOME, select={SELECTION!r}, settings={{'min_citations': 5}})"
        yield Case("run", amount, ["run", "--select", SELECTION, *few, *home], call)
    yield Case("status", many, ["status", *home], "status(HOME)")
    yield Case("export", f"citations of {many}", ["export", "citations", *home], "export('citations', HOME)")
    call = "export_release(HOME + '-release', HOME)"
    yield Case("export release", many, ["export", "release", "--output", "HOME-release", *home], call)
    call = f"suggest(open({draft!r}).read(), date='2024-06-01', home=HOME)"
    yield Case("suggest", f"a model of {many}", ["suggest", draft, "--date", "2024-06-01", *home], call)

    yield Case("article", f"one, in {many}", ["article", "ЦК 526", *home], "article('ЦК 526', home=HOME)")
    yield Case("deploy", f"a model of {many}", ["deploy", *home], "deploy(HOME)")
    yield Case(
        "compare", f"two rankers on {many}", ["compare", "ease", "degree", *home], "compare('ease', 'degree', HOME)"
    )
    call = "export_paper(HOME + '-paper', HOME)"
    yield Case("export paper", many, ["export", "paper", "--output", "HOME-paper", *home], call)
    evaluate(edges, "forward", ["degree"], {"sample": size.decisions // 10}, trec=folder / "trec")
    files = [str(folder / "trec" / name) for name in ("qrels.txt", "degree.run")]
    yield Case("score", f"a run on {size.decisions // 10:,} decisions", ["score", *files], f"score(*{files!r})")

    housing = folder / "housing"
    housing.mkdir()
    write_corpus(housing, size.housing_share)
    call = f"qa({str(housing)!r}, {str(housing)!r}, home=HOME)"
    yield Case("qa", f"{size.housing_share:.0%} of the official size", ["qa", housing, *home], call)


def downloads(folder: Path, size: Size, homes: list[Path]) -> Iterator[Case]:
    """From the tests' stand-in on loopback, with the rate limits lifted; it takes one of the cores."""
    table = folder / "served.parquet"
    write_decisions(Corpus.plain(seed=97, years=range(2024, 2025), decisions=size.downloads), table)
    stand_in = [sys.executable, "-m", "tests.stand_in", str(table), "--faults", "0"]
    with subprocess.Popen(stand_in, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            settings = "".join(server.stdout.readline() for _ in range(7))
            assert settings.count("//127.0.0.1:") == 3
            for home in homes:
                shutil.rmtree(home, ignore_errors=True)
                Home.create(home).settings_file.write_text(settings)
            many, options = f"{size.downloads:,} decisions", ["--years", "2024", "--home", "HOME"]
            for what, amount in (("register", many), ("texts", many), ("codes", "every code")):
                yield Case(f"fetch {what}", amount, ["fetch", what, *options], f"fetch_{what}([2024], home=HOME)")
        finally:
            server.terminate()


def row(case: Case, homes: list[Path], baseline: float) -> str:
    command = measure(*UA_STATUTE, *(str(word).replace("HOME", str(homes[0])) for word in case.words))
    function = case.call.partition("(")[0]
    module = "ua_statute_platform" + (".qa.benchmark" if function == "qa" else "")
    imports = f"from {module} import {function}\nHOME = {str(homes[1])!r}"
    call = measure(sys.executable, "-c", TIMED.format(imports=imports, call=case.call))
    cells = [f"{command.seconds:.1f}", f"{command.seconds / baseline:.0f}", f"{command.peak_mb:,.0f}"]
    cells += [f"{float(call.output.split()[-1]):.2f}", f"{call.peak_mb:,.0f}"]
    return f"| `{case.name}` | {case.input} | {' | '.join(cells)} |"


def until_ui_answers(home: Path) -> float:
    started = time.perf_counter()
    command = [*UA_STATUTE, "ui", "--home", str(home), "--port", "3987", "--mlflow-port", "5987"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as ui:
        assert ui.stdout and ui.stdout.readline()
        seconds = time.perf_counter() - started
        ui.terminate()
    return seconds


def main() -> None:
    baseline = best_seconds(lambda: measure(sys.executable, "-c", "import pyarrow, duckdb"))
    print(f"baseline {baseline:.2f} s; --help {best_seconds(lambda: measure(*UA_STATUTE, '--help')):.2f} s")
    for name in sys.argv[1:] or SIZES:
        with TemporaryDirectory() as scratch:
            folder = Path(scratch)
            homes = [folder / "by-command", folder / "by-call"]
            for case in cases(folder, SIZES[name]):
                print(row(case, homes, baseline), flush=True)
            print(f"ui answers after {until_ui_answers(homes[0]):.1f} s")
            for case in downloads(folder, SIZES[name], homes):
                print(row(case, homes, baseline), flush=True)


if __name__ == "__main__":
    main()
