"""Horizons, maps, other grids and the vertical axis, on scenes with known answers."""

import pytest
import survey_scenes


@pytest.mark.parametrize("name", survey_scenes.SCENES)
def test_scene(binary, data, monkeypatch, name):
    monkeypatch.setattr(survey_scenes, "HORIZONS", data.resolve() / "horizons")
    for key, value in survey_scenes.score(str(binary), name, seed=1).items():
        assert value <= survey_scenes.THRESHOLDS[name][key], key
