"""Programs on patches, with maps and other axes, against the same in NumPy."""

import itertools
import json
import os
import subprocess
import sys

import numpy as np
import onnxruntime
import pytest
from conftest import ROOT
from volumes import folds

NETWORK = ROOT / "examples" / "network"


def tiled(model, inputs, size, overlap):
    """Blend a model's results on patches, in float64."""
    shape, hop = inputs[0].shape, size - overlap
    padded = [np.pad(x, [(0, size)] * 3, "symmetric") for x in inputs]
    rise = np.sin(np.pi / 2 * (np.arange(overlap) + 0.5) / overlap) ** 2
    starts = [range(0, max(n - overlap, 1), hop) for n in shape]
    total = 0
    for corner in itertools.product(*starts):
        tapers = np.ones((3, size))
        for taper, start, every in zip(tapers, corner, starts, strict=True):
            taper[:overlap] = rise if start > 0 else 1
            taper[hop:] = 1 - rise if start < every[-1] else 1
        box = tuple(slice(start, start + size) for start in corner)
        results = np.array(model(*(x[box] for x in padded)))
        placed = np.zeros((len(results), *padded[0].shape))
        placed[(slice(None), *box)] = results * np.einsum("i,j,k->ijk", *tapers)
        total = total + placed
    return total[:, : shape[0], : shape[1], : shape[2]]


def test_the_onnx_example_equals_its_model_on_patches(pipe, run, apply, tmp_path):
    volume = folds((45, 70, 90)).astype(np.float32)
    (dip,) = apply(volume, {"gst3d": "dip"})
    subprocess.run(
        [sys.executable, NETWORK / "build_model.py", tmp_path / "model.onnx"], check=True
    )
    session = onnxruntime.InferenceSession(tmp_path / "model.onnx")

    def model(amplitude, dip):
        feed = {"amplitude": amplitude[None, None], "dip": dip[None, None]}
        return [result[0, 0] for result in session.run(None, feed)]

    made = []
    for flags in (["--workers", 1], ["--workers", 2, "--chunking", "45x40x90"]):
        done = pipe(
            *("run", NETWORK / "network.yaml", "--force", "--json", "--memory", "400MiB", *flags),
            *("--set", "survey=in.npy", "--set", f"python={sys.executable}"),
            *("--set", f"script={NETWORK / 'predict.py'}"),
        )
        record = json.loads(done.stdout)
        assert max(record["measured_peak_bytes"], record["probe_peak_bytes"]) <= 400 << 20
        names = ("prob", "edge")
        run([s for n in names for s in ({"read": f"out/{n}.sgy"}, {"write": f"{n}.npy"})])
        made.append(np.array([np.load(tmp_path / f"{n}.npy") for n in names]))
    assert np.array_equal(*made)
    np.testing.assert_allclose(made[0], tiled(model, [volume, dip], 32, 8), atol=1e-5)


@pytest.fixture
def program(tmp_path, monkeypatch):
    """Return the command that serves a function, given as source code."""
    monkeypatch.setenv("PYTHONPATH", str(NETWORK), prepend=os.pathsep)

    def write(function):
        header = "import numpy as np\nfrom pipe_program import serve\nkept = []\n"
        (tmp_path / "model.py").write_text(f"{header}serve({function})\n")
        return [sys.executable, "model.py"]

    return write


@pytest.mark.parametrize(
    "how",
    [{"halo": 0}, {"halo": 1, "persistent": True}, {"patch": [8, 8, 0], "persistent": True}],
    ids=["chunks", "persistent", "patches"],
)
def test_maps_and_other_axes(run, program, tmp_path, how):
    volume = folds((11, 13, 40)).astype(np.float32)
    np.save(tmp_path / "in.npy", volume)
    command = program(
        "lambda x, top=None, geometry=None: print('done') or ("
        "(np.where(x[..., 0] > 0, x[..., 1], np.nan), x.max(-1)) if top is None"
        " else x[..., ::2] * top[..., None] + geometry.sample_interval)"
    )
    how = {"command": command, **how}
    axis = {"samples": 20, "sample_interval": "5m"}
    run(
        [
            {"read": "in.npy", "as": "survey"},
            {"exec": {**how, "gives": "map", "outputs": ["top", "peak"]}},
            {"write": "top.npy"},
            {"from": "peak", "write": "peak.npy"},
            {"from": "survey", "exec": {**how, **axis, "inputs": ["top"]}},
            {"expr": "x + depth"},
            {"write": "out.npy"},
        ],
        *("--workers", 1, "--chunking", "6x13x9"),
    )
    top = np.where(volume[..., 0] > 0, volume[..., 1], np.nan)
    np.testing.assert_array_equal(np.load(tmp_path / "top.npy"), top)
    np.testing.assert_array_equal(np.load(tmp_path / "peak.npy"), volume.max(-1))
    want = np.nan_to_num(volume[..., ::2] * top[..., None] + 4 + 5 * np.arange(20))
    np.testing.assert_allclose(np.load(tmp_path / "out.npy"), want, rtol=1e-6)


def test_a_leak_restarts_the_program(run, program, tmp_path):
    volume = folds((32, 32, 16)).astype(np.float32)
    np.save(tmp_path / "in.npy", volume)
    command = program("lambda x: kept.append(np.ones(2 << 20)) or x")
    stage = {"exec": {"command": command, "patch": 8, "persistent": True}}
    flags = ("--workers", 1, "--memory", "300MiB", "--json")
    record = json.loads(run([{"read": "in.npy"}, stage, {"write": "out.npy"}], *flags).stdout)
    assert 1 <= record["retries"] <= 3
    assert np.array_equal(np.load(tmp_path / "out.npy"), volume)
