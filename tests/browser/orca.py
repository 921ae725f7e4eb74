"""One journey under the real Orca screen reader. It needs a display and a session bus of its own.

python -m tests.browser.orca URL FOLDER writes what Orca said to FOLDER/said.json."""

import json
import os
import re
import shutil
import subprocess
import sys
import time
from pathlib import Path

from playwright.sync_api import sync_playwright

from tests.browser.phone import pick

url, folder = sys.argv[1], Path(sys.argv[2])
log = folder / "orca.log"
log.touch()


def said():
    return re.findall(r"SPEECH OUTPUT: '(.*?)' ?(?:voice|\{)", log.read_text(errors="replace"))


def wait_for(words, times=1):
    deadline = time.monotonic() + 60
    while sum(words in each for each in said()) < times:
        assert time.monotonic() < deadline, f"Orca never said {words}: {said()}"
        time.sleep(0.2)
    time.sleep(1)  # Time in which to say it a second time by mistake.


# Orca buffers its log, so it is started with every file that it opens written a line at a time.
UNBUFFERED = """
import builtins, runpy, sys
plain = builtins.open
log = sys.argv[-1]
builtins.open = lambda name, *rest, **more: plain(log, "w", 1) if name == log else plain(name, *rest, **more)
sys.argv = sys.argv[1:]
runpy.run_path(sys.argv[0], run_name="__main__")
"""
command = ["/usr/bin/python3", "-c", UNBUFFERED, shutil.which("orca"), "--debug-file", log]
orca = subprocess.Popen(command, env=os.environ | {"XDG_DATA_HOME": str(folder)})
try:
    wait_for("Screen reader on")
    with sync_playwright() as playwright:
        flags = ["--force-renderer-accessibility"]
        page = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), headless=False, args=flags
        ).new_page()
        page.goto(url)
        wait_for("Page has")
        page.keyboard.press("Tab")  # Which stops it reading the whole page.
        time.sleep(2)
        start = len(said())
        before = sum("Take photo" in each for each in said())
        page.keyboard.press("Tab")
        wait_for("Take photo", before + 1)
        pick(page, control="Take photo")
        wait_for("Photo ready")
        for times in (1, 2):
            page.keyboard.press("Enter")
            wait_for("Tomato Soup.", times)
        page.keyboard.press("Tab")
        time.sleep(1)
        page.keyboard.press("Enter")
        wait_for("It reads")
        (folder / "said.json").write_text(json.dumps(said()[start:]))
finally:
    orca.kill()
