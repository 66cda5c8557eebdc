"""The real workbench, in a process of its own, on a folder of its own."""

import subprocess
import sys
import time
from pathlib import Path

import httpx2
import pytest

from lendwood.service.terms import Page
from lendwood.wording.words import Words
from tests.applicants import simulate


class Workbench:
    def __init__(self, folder, port=0):
        self.folder, self.log = folder, folder.with_name("errors.log")
        command = [sys.executable, "-m", "lendwood", "app", folder, "--no-browser"]
        with self.log.open("a") as errors:
            self.process = subprocess.Popen(
                [*command, "--port", str(port)],
                stdout=subprocess.PIPE,
                stderr=errors,
                encoding="utf-8",
            )
        assert self.process.stdout.readline(), self.log.read_text()
        self.client = httpx2.Client(trust_env=False, follow_redirects=True, timeout=120)
        self.used_link = self.next_link()
        self.address = self.client.base_url = self.used_link.partition("?")[0]
        self.port = self.client.base_url.port
        assert self.client.get(self.used_link).status_code == 200

    def next_link(self):
        return self.process.stdout.readline().split()[-1]

    def start(self, command, **fields):
        return self.client.post(f"/new/{command}", data=fields)

    def ended(self, started):
        """The step's page, once it is over."""
        assert started.status_code == 200, started.text
        for _ in range(1200):
            if "data-poll" not in (page := self.client.get(started.url)).text:
                return page.text
            time.sleep(0.1)
        raise TimeoutError

    def files(self):
        paths = (path.relative_to(self.folder) for path in self.folder.rglob("*"))
        return sorted(path.as_posix() for path in paths if path.parts[0] != ".workbench")

    def close(self):
        self.client.close()
        self.process.terminate()
        self.process.wait()
        self.process.stdout.close()
        assert self.log.read_text() == ""


@pytest.fixture
def start(tmp_path):
    """Start a workbench, or start it again."""
    started = []

    def open_workbench(port=0):
        started.append(Workbench(tmp_path / "工作 folder", port))
        return started[-1]

    yield open_workbench
    for bench in started:
        bench.close()


@pytest.fixture
def bench(start):
    bench = start()
    simulate().write_csv(bench.folder / "loans.csv")
    return bench


class Analyst:
    """Someone at a page, who finds each control by its words."""

    def __init__(self, page, lang):
        self.page, self.t = page, Words(lang, Page(), ("workbench", "report"))

    def press(self, id):
        name, main = self.t(id), self.page.locator("body")
        controls = (main.get_by_role(role, name=name, exact=True) for role in ("button", "link"))
        next(controls).or_(next(controls)).first.click()

    def bring(self, id, *paths):
        with self.page.expect_file_chooser() as chooser:
            self.press(id)
        chooser.value.set_files(paths if len(paths) > 1 else Path(*paths))

    def settled(self):
        self.page.wait_for_timeout(50)
        self.page.wait_for_selector("main:not([aria-busy=true])")

    def run(self, command, ending="done"):
        before = self.page.url
        self.page.locator("form button.primary", has_text=self.t(f"do.{command}")).click()
        self.page.wait_for_url(lambda url: "/steps/" in url and url != before)
        if ending != "running":
            self.page.wait_for_selector("main:not([data-poll])", timeout=120_000)
        assert self.page.inner_text(".lead .badge") == self.t(f"state.{ending}"), self.text()

    def text(self):
        return self.page.inner_text("main")


@pytest.fixture
def sit(visit):
    def at(bench, lang="en", expected_error=None):
        locale = {"en": "en-GB", "zh": "zh-CN"}[lang]
        return Analyst(visit(bench.next_link(), expected_error, locale), lang)

    return at
