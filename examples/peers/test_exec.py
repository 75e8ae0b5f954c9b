"""Users' own Python programs give, in chunks, what they give on a whole volume."""

import json
import sys

import numpy as np
import pytest
from conftest import ROOT
from volumes import folds

sys.path.insert(0, str(ROOT / "examples"))
from despike import despike


@pytest.mark.parametrize("tree", [".", "examples/compat/testdata/release"], ids=["now", "released"])
def test_the_example_stays_in_its_budget_and_equals_the_whole(pipe, run, tmp_path, tree):
    volume = folds((60, 70, 200)).astype(np.float32)
    volume[::7, ::5, ::31] += 50
    np.save(tmp_path / "in.npy", volume)
    run([{"read": {"path": "in.npy", "sample_interval": "4ms"}}, {"write": "in.sgy"}])

    examples = ROOT / tree / "examples"
    done = pipe(
        *("run", examples / "despike.yaml", "--memory", "200MiB", "--workers", 2, "--json"),
        *("--set", "survey=in.sgy", "--set", f"python={sys.executable}"),
        *("--set", f"script={examples / 'despike.py'}"),
    )
    record = json.loads(done.stdout)
    assert record["chunks_run"] > 1
    assert max(record["measured_peak_bytes"], record["probe_peak_bytes"]) <= 200 << 20

    run([{"read": "out/despiked.sgy"}, {"write": "out.npy"}])
    result = np.load(tmp_path / "out.npy")
    assert np.array_equal(result, despike(volume, 6))
    assert np.abs(result).max() < 10
