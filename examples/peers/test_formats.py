"""NumPy, pyarrow, MDIO and SEG-Y files go through pipe, and their own libraries judge."""

import hashlib
import itertools
import json
import subprocess

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pytest
import xarray as xr
from volumes import folds

CUBE = folds((5, 9, 23)).astype(np.float32)
KINDS = ["b1", "i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", "f2", "f4", "f8"]
MDIO_SHA256 = "484bf5403e3ef95a2217d857143d4e12b52895de0873c7fcbe2910a444feeae3"


@pytest.mark.parametrize("kind", KINDS)
def test_npy_of_every_real_type_and_order(convert, tmp_path, kind):
    size = int(kind[1])
    values = np.random.default_rng(1).bytes(4 * 6 * 50 * size)
    for byte_order, order in ["<C", ">F"]:
        x = np.frombuffer(values, byte_order + kind).reshape(4, 6, 50)
        with np.errstate(all="ignore"):
            x = np.where(np.isfinite(x.astype(np.float32)), x, 0).astype(x.dtype, order=order)
        np.save(tmp_path / "in.npy", x)
        np.testing.assert_array_equal(np.load(convert("in.npy", "out.npy")), x.astype(np.float32))


@pytest.mark.parametrize("version", [(1, 0), (2, 0), (3, 0)])
def test_npy_line(convert, tmp_path, version):
    with open(tmp_path / "in.npy", "wb") as file:
        np.lib.format.write_array(file, np.asfortranarray(CUBE[0]), version)
    np.testing.assert_array_equal(np.load(convert("in.npy", "out.npy")), CUBE[:1])


def test_mdio_sample(pipe, run, data, tmp_path):
    run([{"read": data / "sample.mdio"}, {"write": "out.npy"}], "--memory", "64MiB")
    assert hashlib.sha256(np.load(tmp_path / "out.npy").tobytes()).hexdigest() == MDIO_SHA256
    info = json.loads(pipe("info", data / "sample.mdio", "--json").stdout)
    assert (info["inline"], info["crossline"]) == ([100, 111, 1], [200, 339, 1])
    assert (info["sample_interval_us"], info["live_traces"]) == (4000, 12 * 140 - 1)


def test_mdio_coordinates_and_mask_reach_zarr(convert, data):
    ours = xr.open_zarr(convert(data / "sample.mdio", "out.zarr"))
    theirs = xr.open_zarr(data / "sample.mdio", consolidated=False, drop_variables="headers")
    live = theirs.trace_mask.values
    np.testing.assert_array_equal(ours.trace_mask, live)
    for name in ["cdp_x", "cdp_y"]:
        np.testing.assert_allclose(ours[name].values[live], theirs[name].values[live], atol=1e-6)


@pytest.mark.parametrize(
    "first, second", list(itertools.permutations(["sgy", "su", "npy", "zarr", "arrow"], 2))
)
def test_any_format_to_any_other(convert, tmp_path, first, second):
    np.save(tmp_path / "in.npy", CUBE)
    out = convert("in.npy", f"first.{first}", f"second.{second}", "out.npy")
    assert np.load(out).tobytes() == CUBE.tobytes()


def stores_for(binary, path):
    """The stores that can hold a file: none, if it cannot be read."""
    done = subprocess.run([binary, "info", path, "--json"], capture_output=True, check=False)
    if path.suffix.lower() not in {".sgy", ".segy", ".su"} or done.returncode != 0:
        return []
    return ["a.zarr"] if json.loads(done.stdout)["kind"] == "gathers" else ["a.zarr", "a.arrow"]


def test_segy_comes_back_byte_for_byte(binary, run, convert, data, tmp_path):
    """By way of a store, each readable file gives just what a direct copy does."""
    compared = 0
    for folder in ["segy-field", "segy-public"]:
        for path in sorted((data / folder).rglob("*")):
            if stores := stores_for(binary, path):
                source, direct = {"path": path, "nonfinite": "zero"}, f"direct{path.suffix}"
                run([{"read": source}, *({"write": name} for name in [direct, *stores])])
                for store in stores:
                    back = convert(store, f"back{path.suffix}")
                    assert back.read_bytes() == (tmp_path / direct).read_bytes(), (path, store)
                compared += 1
    assert compared >= 30


@pytest.mark.parametrize("store", ["zarr", "arrow"])
def test_headers_follow_a_selection_through_a_store(run, convert, data, tmp_path, store):
    run(
        [
            {"read": data / "segy-public/segyio/f3.sgy"},
            {"crop": {"inline": [113, 130], "crossline": [877, 890], "time": ["20ms", "200ms"]}},
            {"decimate": [2, 3, 2]},
            {"write": "direct.sgy"},
            {"write": f"between.{store}"},
        ]
    )
    back = convert(f"between.{store}", "back.sgy")
    assert back.read_bytes() == (tmp_path / "direct.sgy").read_bytes()


@pytest.fixture
def table(convert, data):
    """The MDIO sample as pyarrow sees it."""
    return pa.ipc.open_file(pa.memory_map(str(convert(data / "sample.mdio", "a.arrow")))).read_all()


def rewrite(table, path, compression=None):
    options = pa.ipc.IpcWriteOptions(compression=compression)
    with pa.ipc.new_file(path, table.schema, options=options) as file:
        file.write_table(table, max_chunksize=37)


def test_pyarrow_opens_ours(table):
    table.validate(full=True)
    samples = table["amplitude"]
    assert (samples.type, samples.null_count) == (pa.list_(pa.float32(), 150), 1)
    values = np.array([row or [0] * 150 for row in samples.to_pylist()], np.float32)
    assert hashlib.sha256(values.tobytes()).hexdigest() == MDIO_SHA256
    np.testing.assert_array_equal(table["inline"], np.repeat(np.arange(100, 112), 140))
    assert json.loads(table.schema.metadata[b"pipe"])["geometry"]["samples"]["interval"] == 4


def test_reads_what_pyarrow_rewrites(convert, table, data, tmp_path):
    whole = np.load(convert(data / "sample.mdio", "whole.npy"))
    notes = pa.array(["a note"] * len(table))
    table = table.add_column(0, "note", notes).add_column(0, "kind", notes.dictionary_encode())
    for rows, want in [
        (table, whole),
        (table.filter(pc.field("crossline") >= 203).slice(137), whole[1:, 3:]),
    ]:
        rewrite(rows, tmp_path / "b.arrow")
        np.testing.assert_array_equal(np.load(convert("b.arrow", "out.npy")), want)


def test_refuses_arrow_that_it_would_misread(run, table, tmp_path):
    for rows, compression, advice in [
        (table, "lz4", "no compression"),
        (table.sort_by("crossline"), None, "sorted by inline"),
    ]:
        rewrite(rows, tmp_path / "b.arrow", compression)
        assert advice in run([{"read": "b.arrow"}, {"write": "out.npy"}], code=4).stderr
