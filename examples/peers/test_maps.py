"""Maps that pipe writes, as GDAL reads them."""

import json
import subprocess

import numpy as np
import pytest
from survey_scenes import CENTRE, Grid, write_segy

GRIDS = {
    "turned": Grid.about(CENTRE, 27, (25, 12.5), (21, 34)),
    "mirrored": Grid.about(CENTRE, 200, (25, -12.5), (21, 34)),
    "upright": Grid.about(CENTRE, 90, (25, 12.5), (21, 34)),
}


def plane(at):
    return ((0.02 + 0.05j) * (at - CENTRE)).real


def gdal(*args):
    # Without this, GDAL puts ZMAP+ limits at the edges of pixels and not at nodes.
    command = [*map(str, args), "--config", "ZMAP_PIXEL_IS_POINT", "TRUE"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    # gdalinfo -json looks for an ellipsoid even where no system is stated.
    assert all("proj_get_ellipsoid" in line for line in done.stderr.splitlines()), done.stderr
    return done.stdout


def pixels(path):
    """GDAL's description of a file, and the centre and value of each pixel."""
    info, raw = json.loads(gdal("gdalinfo", "-json", path)), path.with_suffix(".raw")
    gdal("gdal_translate", "-q", "-of", "EHdr", "-ot", "Float32", "-a_ullr", 0, 1, 1, 0, path, raw)
    values = np.fromfile(raw, "f4").reshape(info["size"][::-1])
    values[values == np.float32(info["bands"][0]["noDataValue"])] = np.nan
    row, column = np.indices(values.shape) + 0.5
    x, y = np.reshape(info["geoTransform"], (2, 3))
    origin, across, down = x + 1j * y
    return info, origin + column * across + row * down, values


@pytest.mark.parametrize("name", GRIDS)
def test_gdal_places_every_value(run, tmp_path, name):
    grid = GRIDS[name]
    i, j = np.indices(grid.shape)
    live = (i + j > 4) & (np.hypot(i - 10, j - 20) > 3)
    want = np.where(live, plane(grid.at()), np.nan).astype("f4")
    write_segy(tmp_path / "in.sgy", grid, np.repeat(want[..., None], grid.axis[2], 2), live)
    writes = [{"write": path} for path in ({"path": "a.tif", "epsg": 23031}, "bare.tif", "a.zmap")]
    run([{"read": "in.sgy"}, {"extract": {"top": "200ms"}}, *writes])

    for path in ("a.tif", "bare.tif"):
        info, at, values = pixels(tmp_path / path)
        np.testing.assert_array_equal(values, want)
        assert np.abs(at - grid.at()).max() < 0.02
        assert info["bands"][0]["noDataValue"] == "NaN"
        assert ("ED50 / UTM zone 31N" in json.dumps(info)) == (path == "a.tif")

    _, at, values = pixels(tmp_path / "a.zmap")
    present = np.isfinite(values)
    if name == "upright":
        assert (present.size, present.sum()) == (live.size, live.sum())
        assert np.abs(values - plane(at))[present].max() < 1e-3
    else:
        among_live = grid.cover(live, at)[0]
        assert present[among_live].all()
        assert np.abs(values - plane(at))[among_live].max() < 1e-3
        nearest = grid.index(at[present]).round().astype(int)
        assert nearest.min() >= 0
        assert live[tuple(nearest)].all()
