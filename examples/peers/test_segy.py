"""segyio and ObsPy open the SEG-Y and Seismic Unix files that pipe writes."""

import json
import subprocess

import numpy as np
import obspy
import pytest
from volumes import folds

# segyio is packaged for the system's Python, not for the one that runs these tests.
DUMP = """
import json, sys
import segyio
path, endian = sys.argv[1:]
opener = segyio.su.open if path.endswith(".su") else segyio.open
with opener(path, ignore_geometry=True, endian=endian) as f:
    fields = {at: [h[at] for h in f.header] for at in (1, 9, 21, 29, 73, 115, 117, 181, 189, 193)}
    found = {"traces": f.trace.raw[:].tolist(), "times": f.samples.tolist(), **fields}
    json.dump(found, sys.stdout)
"""


def segyio(path, endian="big"):
    """Return the traces, their times, and some header fields by byte."""
    command = ["/usr/bin/python3", "-c", DUMP, path, endian]
    dump = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)
    return {int(key) if key.isdigit() else key: np.array(value) for key, value in dump.items()}


@pytest.fixture
def f3(data):
    """A real survey, in 16-bit integers, whose trace headers hold a stale sample count."""
    return data / "segy-public/segyio/f3.sgy"


@pytest.mark.parametrize("order", ["big", "little"])
@pytest.mark.parametrize("name, code", [("a.sgy", 5), ("a.sgy", 1), ("a.sgy", 3), ("a.su", 5)])
def test_real_survey(run, tmp_path, f3, name, code, order):
    options = {"path": name, "sample_format": code, "byte_order": order, "scale": 1}
    run([{"read": f3}, {"write": options}])
    want, got = segyio(f3), segyio(tmp_path / name, order)
    for key in ["traces", "times", 1, 9, 21, 29, 73, 117] + [181, 189, 193] * (name == "a.sgy"):
        np.testing.assert_array_equal(got[key], want[key], err_msg=str(key))
    assert set(got[115]) == {75}
    stream = obspy.read(tmp_path / name, format="SU" if name == "a.su" else "SEGY")
    np.testing.assert_array_equal([trace.data for trace in stream], want["traces"])
    assert stream[0].stats.delta == 0.004


def test_bare_array(run, tmp_path):
    cube = folds((4, 5, 30)).astype(np.float32)
    np.save(tmp_path / "in.npy", cube)
    read = {"path": "in.npy", "sample_interval": "2ms", "first_sample": "100ms"}
    run([{"read": read}, {"write": "a.sgy"}, {"write": "a.su"}])
    for name, kind, inline, crossline in [("a.sgy", "SEGY", 189, 193), ("a.su", "SU", 9, 21)]:
        got = segyio(tmp_path / name)
        np.testing.assert_array_equal(got["traces"], cube.reshape(20, 30))
        np.testing.assert_array_equal(got["times"], 100 + 2 * np.arange(30))
        np.testing.assert_array_equal(
            [got[inline], got[crossline]], 1 + np.array(divmod(np.arange(20), 5))
        )
        stream = obspy.read(tmp_path / name, format=kind)
        np.testing.assert_array_equal([trace.data for trace in stream], got["traces"])


@pytest.mark.parametrize("store", ["a.zarr", "a.arrow"])
@pytest.mark.parametrize(
    "name", ["crossline_sorted", "unsorted", "ragged", "rev2_extra_trace_header"]
)
def test_every_byte_survives_another_format(run, tmp_path, data, name, store):
    original = data / "segy-field" / f"{name}.sgy"
    run([{"read": original}, {"write": store}])
    run([{"read": store}, {"write": "back.sgy"}])
    assert (tmp_path / "back.sgy").read_bytes() == original.read_bytes()


def test_headers_follow_the_geometry(run, tmp_path, f3):
    crop = {"inline": [115, 120], "time": [20, 200]}
    stages = [{"crop": crop}, {"decimate": [1, 2, 1]}, {"resample": {"up": 2, "down": 1}}]
    run([{"read": f3}, *stages, {"write": "a.sgy"}, {"write": "a.npy"}])
    whole, got, cube = segyio(f3), segyio(tmp_path / "a.sgy"), np.load(tmp_path / "a.npy")
    kept = (whole[189] >= 115) & (whole[189] <= 120) & (whole[193] % 2 == 1)
    for byte in [1, 181, 189, 193]:
        np.testing.assert_array_equal(got[byte], whole[byte][kept])
    np.testing.assert_array_equal(got["times"], 20 + 2 * np.arange(cube.shape[2]))
    np.testing.assert_array_equal(got["traces"], cube.reshape(kept.sum(), -1))


HEADS = """
import json, sys
import segyio
with segyio.open(sys.argv[1], ignore_geometry=True) as f:
    binary = {str(at): f.bin[at] for at in (3217, 3221, 3225)}
    json.dump({"text": bytes(f.text[0]).decode("latin-1"), **binary}, sys.stdout)
"""


def test_a_delivery_describes_itself(data, run, tmp_path):
    source = data / "segy-public" / "segyio" / "f3.sgy"
    run(
        [
            {"read": source},
            {"headers": {"cdp_x": "cdp_x / 10", "cdp_y": "cdp_y / 10", "source_x": "cdp_x"}},
            {"crop": {"inline": [115, 120]}},
            {"resample": {"interval": "2ms"}},
            {"semblance": {}},
            {"write": {"path": "out.sgy", "text_header": "auto", "inline_byte": 9}},
        ]
    )
    path, before = tmp_path / "out.sgy", segyio(source)
    after, kept = segyio(path), (before[189] >= 115) & (before[189] <= 120)
    np.testing.assert_array_equal(after[9], before[189][kept])
    np.testing.assert_array_equal(after[73], before[181][kept])
    np.testing.assert_array_equal(after[181], (before[181][kept] + 5) // 10)

    command = ["/usr/bin/python3", "-c", HEADS, path]
    heads = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)
    assert (heads["3217"], heads["3221"], heads["3225"]) == (2000, 150, 5)
    stream = obspy.read(path, format="SEGY", unpack_trace_headers=True)
    for text in heads["text"], stream.stats.textual_file_header.decode():
        for line in "INLINES 115 TO 120", "150 SAMPLES, 2 MS", "3. crop inline=(115, 120)":
            assert line in text
    headers = [trace.stats.segy.trace_header for trace in stream]
    assert [h.x_coordinate_of_ensemble_position_of_this_trace for h in headers] == list(after[181])
    assert {trace.stats.delta for trace in stream} == {0.002}
