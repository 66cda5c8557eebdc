"""Starts the workbench with the given command, in the demo's folder, and trains a model in it."""

import subprocess
import sys
import time
from urllib.request import HTTPCookieProcessor, ProxyHandler, build_opener

command = [*sys.argv[1:], "app", "lendwood-demo", "--no-browser", "--port", "0"]
with subprocess.Popen(command, stdout=subprocess.PIPE, encoding="utf-8") as workbench:
    try:
        workbench.stdout.readline()
        browser = build_opener(ProxyHandler({}), HTTPCookieProcessor())
        home = browser.open(workbench.stdout.readline().split()[-1]).url
        form = b"data=indicators.csv&risky=1&method=scorecard"
        step = browser.open(f"{home}new/train", form).url
        while b"data-poll" in (page := browser.open(step).read()):
            time.sleep(0.5)
        assert b"<iframe" in page, page.decode()
        for path in ("workbench.css", "workbench.js", "scoring/indicators.lendwood/"):
            assert browser.open(home + path).read()
    finally:
        workbench.terminate()
