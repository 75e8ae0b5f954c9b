"""Sorting, moveout, stacking, demultiple and AVO, on prestack scenes with a known truth."""

import gather_scenes
import pytest


@pytest.mark.parametrize("name", gather_scenes.SCENES)
def test_scene(binary, tmp_path, name):
    holds, score = gather_scenes.judge(str(binary), name, 1, tmp_path)
    assert holds, score
