"""ZGY against public files, and against a reader in NumPy; and rounded Zarr against xarray."""

import json
import struct

import numpy as np
import pytest
import xarray as xr


@pytest.mark.parametrize("name", ["small-8bit", "small-32bit_rotated", "small-float-samplerate"])
def test_public_files(data, pipe, convert, name):
    want = json.loads((data / "zgy" / "expected.json").read_text())[f"{name}.zgy"]
    for path in [data / "zgy" / f"{name}.zgy", convert(data / "zgy" / f"{name}.zgy", "copy.zgy")]:
        info = json.loads(pipe("info", path, "--json").stdout)
        assert info["shape"] == want["shape"]
        assert info["sample_interval_us"] == pytest.approx(want["sample_interval_us"])
        store = xr.open_zarr(convert(path, "out.zarr"), consolidated=False)
        assert float(store.time[0]) == pytest.approx(want["first_sample_ms"])
        for inline, crossline, x, y in want["corners"]:
            at = store.sel(inline=inline, crossline=crossline)
            assert (float(at.cdp_x), float(at.cdp_y)) == pytest.approx((x, y), abs=2e-3)
        samples = store.amplitude.to_numpy()
        assert samples.mean() == pytest.approx(want["mean"], rel=1e-5)
        for *index, value in want["values"]:
            assert samples[tuple(index)] == pytest.approx(value, rel=1e-6)


def levels_of(raw):
    """Each level of detail, padded to whole bricks, from the finest on."""
    counts = [-(-np.array(struct.unpack_from("<3i", raw, 103)) // 64)]
    while counts[-1].prod() > 1:
        counts.append(-(-counts[-1] // 2))
    at = 346 + struct.unpack_from("<I", raw, 342)[0] + 2064 + 8 * sum(c[0] * c[1] for c in counts)
    levels = []
    for count in reversed(counts):
        entries = np.frombuffer(raw, "<u8", count.prod(), at).reshape(count, order="F")
        at += entries.nbytes
        bricks = [np.frombuffer(raw, "<f4", 64**3, int(entry)) for entry in entries.ravel()]
        level = np.reshape(bricks, (*count, 64, 64, 64)).transpose(0, 3, 1, 4, 2, 5)
        levels.insert(0, level.reshape(64 * count))
    return levels


def test_written_levels_and_histogram(run, tmp_path):
    cube = np.random.default_rng(1).standard_normal((67, 21, 135)).astype("f4")
    np.save(tmp_path / "in.npy", cube)
    run([{"read": "in.npy"}, {"write": "a.zgy"}])
    raw = (tmp_path / "a.zgy").read_bytes()
    run([{"read": "in.npy"}, {"write": "a.zgy"}], "--chunking", "9x5x50", "--workers", "3")
    assert raw == (tmp_path / "a.zgy").read_bytes()

    want = cube
    for level in levels_of(raw):
        padded = np.pad(
            want, [(0, full - n) for full, n in zip(level.shape, want.shape, strict=True)]
        )
        np.testing.assert_allclose(level, padded, atol=1e-6)
        even = np.pad(want, [(0, n % 2) for n in want.shape], constant_values=np.nan)
        want = np.nanmean(
            even.reshape([n for size in even.shape for n in (size // 2, 2)]), (1, 3, 5)
        )
    wide = cube.astype("f8")
    statistics = (cube.size, wide.sum(), np.square(wide).sum(), cube.min(), cube.max())
    assert struct.unpack_from("<q2d2f", raw, 139) == pytest.approx(statistics)
    count, low, high, *bins = struct.unpack_from(
        "<q2f256q", raw, 346 + struct.unpack_from("<I", raw, 342)[0]
    )
    half = (high - low) / 255 / 2
    assert (count, low, high) == (cube.size, cube.min(), cube.max())
    assert bins == np.histogram(wide, 256, (low - half, high + half))[0].tolist()


def test_rounded_zarr(pipe, tmp_path):
    cube = np.random.default_rng(2).standard_normal((20, 40, 200)).astype("f4")
    np.save(tmp_path / "in.npy", cube)
    (tmp_path / "w.yaml").write_text("stages: [read: in.npy, write: {path: a.zarr, bits: 7}]")
    said = pipe("run", "w.yaml").stderr
    got = xr.open_zarr(tmp_path / "a.zarr", consolidated=False).amplitude.to_numpy()
    assert np.all(np.abs(got - cube) <= np.abs(cube) / 2**8)
    stored = sum(
        f.stat().st_size for f in (tmp_path / "a.zarr/amplitude/c").rglob("*") if f.is_file()
    )
    assert cube.nbytes / stored > 1.8
    assert (
        f"is {cube.nbytes / stored:.2f}; the worst error is {np.abs(got - cube).max():.3g}," in said
    )
