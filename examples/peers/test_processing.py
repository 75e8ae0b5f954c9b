"""Denoising, spectral shaping, faults and migration, on scenes with a known truth."""

import processing_scenes
import pytest

SCENES = [
    # Noise
    "fx_decon",
    "fx_decon_line",
    "fk_filter",
    "footprint",
    # Spectrum
    "whiten",
    "q_compensate",
    "decon_spiking",
    "decon_gapped",
    "convolve",
    "match",
    "coloured_inversion",
    # Structure
    "fault_likelihood",
    "migrate",
    "migrate_line",
]


@pytest.mark.parametrize("name", SCENES)
def test_scene(binary, tmp_path, name):
    holds, scores = processing_scenes.check(str(binary), name, 1, tmp_path)
    assert holds, scores
