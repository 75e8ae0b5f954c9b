"""The report, as Chromium shows it, and the pictures in it."""

import base64
import html
import json
import os
import re
import shutil
import signal
import subprocess
import time

import pytest

MIB = 1 << 20
HOSTILE = "\"'></title></pre></svg><img src=x onerror=document.title=1><b id=injected>{{.}}&amp;"

# This page loads the report in a frame, and writes down what the browser made of it.
INSPECTOR = """<!DOCTYPE html><pre id="facts"></pre>
<iframe src="%s" width="%d" onload="inspect(this.contentDocument)"></iframe><script>
function inspect(page) {
  const all = query => [...page.querySelectorAll(query)];
  facts.textContent = JSON.stringify({
    title: page.title,
    text: page.body.textContent,
    pictures: all("img").map(image => image.naturalWidth),
    foreign: all("script, #injected, [onerror], [src]:not([src^=data]), [href]:not([href^='#'])")
      .length,
    overflow: page.documentElement.scrollWidth - page.documentElement.clientWidth,
    boxes: all(".graph .name").map(name => name.textContent),
    drawn: all("#memory path, #workers path")
      .filter(mark => parseFloat(mark.style.strokeWidth) >= 2)
      .filter(mark => mark.getBBox().width > 0).length,
  });
}</script>"""


@pytest.fixture
def browse(tmp_path):
    """Return what headless Chromium makes of a page in the test's folder."""
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    assert chromium, "chromium is not on PATH"
    flags = [
        "--headless",
        "--disable-gpu",
        "--disable-quic",
        "--no-first-run",
        "--disable-background-networking",
        "--disable-component-update",
        "--disable-sync",
        "--allow-file-access-from-files",
        "--dump-dom",
    ] + ["--no-sandbox"] * (os.geteuid() == 0)

    def call(name, width=1200):
        inspector = tmp_path / "inspector.html"
        inspector.write_text(INSPECTOR % (name, width))
        command = [chromium, *flags, f"--user-data-dir={tmp_path / 'profile'}", inspector.as_uri()]
        dom = subprocess.run(command, capture_output=True, text=True, check=True, timeout=120)
        return json.loads(html.unescape(re.search('"facts">(.*?)</pre>', dom.stdout, re.DOTALL)[1]))

    return call


def pictures(path):
    return [base64.b64decode(data) for data in re.findall('base64,(.*?)"', path.read_text())]


def test_hostile_text_stays_text(pipe, browse, tmp_path):
    name = HOSTILE.replace("/", "")
    workflow = {
        "params": {"note": "", "name": ""},
        "stages": [
            {"synthetic": {"shape": [20, 24, 80]}},
            {"qc": {"path": "${name}.png", "title": "$note"}},
            {"envelope": None},
            {"stats": "${name}.json"},
            {"write": "${name}/${name}.sgy"},
        ],
    }
    (tmp_path / f"{name}.yaml").write_text(f"# {HOSTILE}\n{json.dumps(workflow)}")
    settings = ["--set", f"note={HOSTILE}", "--set", f"name={name}"]
    pipe("run", f"{name}.yaml", *settings, "--report", "run.html")

    # The escaping must do it alone, without the page's security policy.
    page = (tmp_path / "run.html").read_text()
    (tmp_path / "bare.html").write_text(re.sub("<meta http-equiv.*", "", page))
    for facts in browse("run.html"), browse("bare.html", width=400):
        assert facts["title"].startswith(f"{name}.yaml")
        assert facts["text"].count(HOSTILE) >= 3
        assert f"{name}/{name}.sgy" in facts["text"]
        assert facts["foreign"] == facts["overflow"] == 0
        assert facts["pictures"] == [1500, 1500]
        assert facts["boxes"] == ["synthetic", "qc", "envelope", "stats", "write"]
        assert facts["drawn"] >= 4


def test_ten_outputs_are_drawn_within_the_budget(binary, tmp_path):
    stages = [{"synthetic": {"shape": [330, 330, 200]}, "as": "source"}]
    for n in range(10):
        extension = ["sgy", "zarr", "npy", "arrow", "su"][n % 5]
        stages += [{"scale": n + 1, "from": "source"}, {"write": f"out/{n}.{extension}"}]
    (tmp_path / "ten.yaml").write_text(json.dumps({"stages": stages}))
    command = [binary, "run", "ten.yaml", "--memory", "64MiB", "--report", "run.html"]
    with subprocess.Popen(command, cwd=tmp_path) as process:
        peak = 0
        while process.poll() is None:
            # Unlike getrusage, this does not inherit the peak of Python.
            with open(f"/proc/{process.pid}/status") as status:
                found = re.search(r"VmHWM:\s*(\d+)", status.read())
            peak = int(found[1]) << 10 if found else peak
            time.sleep(0.01)
    print(f"peak {peak / MIB:.1f} MiB")
    assert process.returncode == 0
    assert 16 * MIB < peak <= 64 * MIB
    assert len(set(pictures(tmp_path / "run.html"))) == 10
    shutil.rmtree(tmp_path / "out")


def test_pictures_are_the_same_after_a_resume(pipe, binary, browse, tmp_path):
    # The program copies its chunk, and from the fourth on waits while `hold` exists.
    (tmp_path / "hold.sh").write_text(
        'echo >> chunks; while test -e hold && test "$(wc -l < chunks)" -gt 3; '
        'do touch held; sleep 0.05; done; cp "$1" "$2"'
    )
    stages = [
        {"synthetic": {"shape": [40, 30, 80]}},
        {"exec": {"command": ["sh", "hold.sh"], "halo": [0, 0, 0]}},
        {"qc": "qc.png"},
        {"write": "copy.sgy"},
    ]
    (tmp_path / "flow.yaml").write_text(json.dumps({"stages": stages}))
    args = ["run", "flow.yaml", "--workers", "1", "--chunking", "4x30x80", "--json"]
    pipe(*args, "--report", "whole.html")
    for name in "chunks", "qc.png", "copy.sgy":
        (tmp_path / name).unlink()

    (tmp_path / "hold").touch()
    with subprocess.Popen([binary, *args], cwd=tmp_path) as process:
        while process.poll() is None and not (tmp_path / "held").exists():
            time.sleep(0.02)
        process.send_signal(signal.SIGINT)
    assert process.returncode == 75
    (tmp_path / "hold").unlink()
    record = json.loads(pipe(*args, "--report", "resumed.html").stdout)
    assert record["chunks_resumed"] == 3
    assert pictures(tmp_path / "resumed.html") == pictures(tmp_path / "whole.html")
    assert "3 resumed" in browse("resumed.html")["text"]


@pytest.mark.parametrize("extension", ["sgy", "su", "zarr", "arrow"])
@pytest.mark.parametrize(
    "options", [{}, {"sample_interval": "2.5m"}, {"inline_byte": 193, "crossline_byte": 189}]
)
def test_a_volume_is_drawn_on_the_axes_of_the_workflow(run, data, tmp_path, extension, options):
    name = f"copy.{extension}"
    stages = [
        {"read": {"path": data / "segy-public/segyio/f3.sgy", **options}},
        {"write": name},
        {"scale": 1},
        {"qc": {"path": "qc.png", "title": name}},
    ]
    run(stages, "--report", "run.html")
    assert pictures(tmp_path / "run.html") == 2 * [(tmp_path / "qc.png").read_bytes()]


@pytest.mark.parametrize("extension", ["xyz", "csv", "npy", "tif"])
def test_a_map_is_drawn_as_it_was_computed(run, data, tmp_path, extension):
    name = f"map.{extension}"
    stages = [
        {"read": data / "segy-public/xtgeo/ex1_missing_traces_75x71x26.segy"},
        {"extract": {"statistic": "min"}},
        {"write": name},
        {"expr": "x + 0"},
        {"qc": {"path": "qc.png", "title": name}},
    ]
    run(stages, "--report", "run.html")
    assert pictures(tmp_path / "run.html") == 2 * [(tmp_path / "qc.png").read_bytes()]
