"""Every public and field SEG-Y case, through the command line."""

import hashlib
import json
import subprocess

import numpy as np
import pytest


@pytest.mark.parametrize("folder", ["segy-public", "segy-field"])
def test_every_expected_entry_holds(data, pipe, run, tmp_path, folder):
    for name, want in json.loads((data / folder / "expected.json").read_text()).items():
        path, options = data / folder / name, want.get("options", {})
        workflow = [{"read": {"path": path, **options}}, {"write": "cube.npy"}]
        if want.get("refuse") in {"prestack gathers", "no inline and crossline numbers"}:
            assert json.loads(pipe("info", path, "--json").stdout)["kind"] == "gathers", name
            run(workflow)
            assert np.load(tmp_path / "cube.npy").ndim == 4, name
            continue
        if "refuse" in want:
            assert path.name in run(workflow, code=4).stderr
            continue
        flags = [f"--{key}={value}" for key, value in options.items()]
        info = json.loads(pipe("info", path, "--json", *flags).stdout)
        for key in want.keys() & info.keys():
            assert info[key] == want[key], f"{name}: {key}"
        run(workflow)
        cube = np.load(tmp_path / "cube.npy")
        assert hashlib.sha256(cube.tobytes()).hexdigest() == want["sha256"], name


def test_nan_and_inf_are_named_or_zeroed_and_counted_once(data, pipe, run, tmp_path):
    path = data / "segy-field" / "nan_inf.sgy"
    assert "at inline" in run([{"read": path}, {"write": "cube.npy"}], code=4).stderr
    count = json.loads(pipe("info", path, "--stats", "--json").stdout)["stats"]["nonfinite"]
    zeroed = [{"read": {"path": path, "nonfinite": "zero"}}, "gaussian", {"write": "cube.npy"}]
    assert count > 0
    assert f" {count} NaN or Inf samples" in run(zeroed, "--chunking", "2x2x7").stderr
    assert np.isfinite(np.load(tmp_path / "cube.npy")).all()


def test_the_main_job_on_real_data_opens_in_segyio(data, run, tmp_path):
    for name in ("segyio/f3.sgy", "seisplot/F3_very_small.sgy"):
        source = data / "segy-public" / name
        stages = [{"gaussian": {"sigma": 1}}, {"envelope": None}, {"gst3d": {"output": "dip"}}]
        outputs = [{"write": "dip.sgy"}, {"write": "dip.npy"}]
        run([{"read": source}, *stages, *outputs], "--memory", "64MiB", "--workers", 2)
        script = (
            "import sys, numpy, segyio\n"
            "old, new = segyio.open(sys.argv[1]), segyio.open('dip.sgy')\n"
            "assert (old.ilines == new.ilines).all() and (old.xlines == new.xlines).all()\n"
            "assert old.header[7][181] == new.header[7][181]\n"
            "assert (segyio.tools.cube(new) == numpy.load('dip.npy')).all()\n"
        )
        subprocess.run(["/usr/bin/python3", "-c", script, source], cwd=tmp_path, check=True)
