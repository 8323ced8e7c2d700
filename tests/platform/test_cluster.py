"""The set-up of docs/scaling-out.md, with real PostgreSQL, Redis and two Celery workers."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

import dagster as dg
import pytest

from tests.driving import COMMAND, ua_statute
from tests.platform.corpus import CORPUS, SPINE, new_home, spine_tables
from tests.servers import wait_until
from ua_statute_platform.intake.ingesting import ingest
from ua_statute_platform.orchestration.instance import open_instance
from ua_statute_platform.orchestration.servers import free_port
from ua_statute_platform.synthetic.tables import decisions

MANUAL = (Path(__file__).parents[2] / "docs" / "scaling-out.md").read_text()
POSTGRES = max(Path("/usr/lib/postgresql").glob("*/bin"), default=None)
STARTED, SUCCESS = dg.DagsterRunStatus.STARTED, dg.DagsterRunStatus.SUCCESS

pytestmark = pytest.mark.skipif(not (POSTGRES and shutil.which("redis-server")), reason="needs PostgreSQL and Redis")


@pytest.fixture
def start():
    with ExitStack() as stack:

        def started(command, **options):
            process = stack.enter_context(subprocess.Popen(command, stdout=subprocess.DEVNULL, **options))
            stack.callback(process.terminate)
            return process

        yield started


@pytest.fixture
def services(start, monkeypatch):
    account = {"user": "postgres", "cwd": "/"} if os.geteuid() == 0 else {}  # PostgreSQL refuses to run as root
    database, broker = str(free_port()), str(free_port())
    with tempfile.TemporaryDirectory() as folder:
        if account:
            shutil.chown(folder, "postgres")
        subprocess.run([POSTGRES / "initdb", "-N", "-A", "trust", "-U", "dagster", folder], check=True, **account)
        server = start(
            [POSTGRES / "postgres", "-F", "-D", folder, "-h", "127.0.0.1", "-k", "", "-p", database], **account
        )
        start(["redis-server", "--bind", "127.0.0.1", "--port", broker, "--save", ""])
        wait_until(lambda: not subprocess.call([POSTGRES / "pg_isready", "-q", "-h", "127.0.0.1", "-p", database]))
        monkeypatch.setenv("UA_STATUTE_POSTGRES", f"postgresql+psycopg2://dagster@127.0.0.1:{database}/postgres")
        monkeypatch.setenv("UA_STATUTE_REDIS", f"redis://127.0.0.1:{broker}/0")
        yield
        server.send_signal(2)
        server.wait()


@pytest.mark.slow
def test_two_workers_give_the_single_machine_results_though_one_is_killed(built, services, start, tmp_path):
    home = new_home(tmp_path / "shared")
    ingest(decisions(CORPUS), home.root)
    with open_instance(home), (home.dagster / "dagster.yaml").open("a") as config:
        config.write(re.search(r"```yaml\n(.*?)```", MANUAL, re.S)[1])
    environment = os.environ | {
        "DAGSTER_HOME": str(home.dagster),
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
    }
    command = re.search(r"^celery .*", MANUAL, re.M)[0]
    workers = [start(["sh", "-c", f"exec {command} --hostname {name}"], env=environment) for name in "ab"]

    def executing(instance, status):
        """The worker processes of the runs in that state, by partition."""
        return {
            run.tags.get("dagster/partition"): entry.dagster_event.pid
            for run in instance.get_runs(dg.RunsFilter(statuses=[status]))
            for entry in instance.all_logs(run.run_id, of_type=dg.DagsterEventType.STEP_START)
        }

    with open_instance(home) as instance:
        first = start([*COMMAND, "run", "--select", SPINE, "--home", home.root], stderr=subprocess.PIPE, text=True)
        wait_until(lambda: first.poll() is not None or len(set(executing(instance, SUCCESS).values())) == 2)
        assert first.poll() is None, first.stderr.read()
        done = set(executing(instance, SUCCESS))

        def year_just_begun():
            running = executing(instance, STARTED)
            return next(
                (item for item in running.items() if not (home.tables / "snapshot" / f"year={item[0]}").exists()), None
            )

        year, process_id = wait_until(year_just_begun)
        next(worker for worker in workers if worker.pid == process_id).kill()
        assert year not in done
        assert f"{year}: the run did not finish" in first.communicate()[1]
        assert first.returncode == 1
    ua_statute("run", "--select", SPINE, "--home", home.root)
    assert spine_tables(home.root) == spine_tables(built.home.root)
