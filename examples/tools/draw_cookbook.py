"""Draw the pictures of docs/cookbook.md: run each example on synthetic data, and shrink a result.

It needs Pillow, and onnx and onnxruntime for the network.

Usage: draw_cookbook.py PIPE WORK_FOLDER [EXAMPLE...]
"""

import subprocess
import sys
from pathlib import Path

from PIL import Image

EXAMPLES = Path(__file__).resolve().parents[1]
PICTURES = EXAMPLES.parent / "docs" / "pictures"
WIDTH, MOST_BYTES = 640, 60_000

DATA = """
x-outline: &outline
  polygon: [[500600, 5999900], [503700, 5998000], [505900, 6000700], [504300, 6001300],
            [504200, 6002200], [502000, 6003400]]
stages:
  - synthetic: {shape: [160, 200, 300], seed: 11, noise: 0.05}
  - extract: {top: 680ms, base: 880ms, statistic: time_of_max}
  - write: top.csv

  - synthetic: {shape: [160, 200, 300], seed: 11, noise: 0.3}
  - {crop: *outline, as: survey}
  - write: survey.sgy
  - crop: {inline: [1, 100], crossline: [1, 140]}
  - write: south.sgy
  - {crop: {inline: [60, 160], crossline: [70, 200]}, from: survey}
  - decimate: [2, 1, 1]
  - scale: 5
  - write: north.sgy

  # The monitor has every other inline, and is up to 6 ms late below a depleted reservoir.
  - expr: 0 * x + 3 * (1 + tanh((time - 500) / 60)) * exp(-(hypot(inline-80, crossline-100)/40)**2)
    from: survey
    as: delay
  - {shift: delay, from: survey}
  - decimate: [2, 1, 1]
  - write: monitor.sgy

  - synthetic: {shape: [1, 500, 400], seed: 3}
  - expr: x * exp(-time / 400)
  - write: lines/17.sgy

  # Amplitudes fall with offset, except in one lens, where they rise.
  - synthetic: {shape: [1, 200, 400], channels: 60, noise: 0.05}
  - sort: cmp
  - nmo: {velocity: picks.txt}
  - expr: x * (1 + sin(atan2(offset, 2 * time))**2 *
      (8 * exp(-hypot((crossline - 230) / 70, (time - 1000) / 130)**2) - 0.7))
  - nmo: {velocity: picks.txt, inverse: true}
  - write: cmps.sgy
"""

ON_HORIZON = "survey=survey.sgy horizon=top.csv"
NETWORK = f"python={sys.executable} script={EXAMPLES}/network/predict.py"

# Each example's params, and the picture that it draws or the arguments of `pipe view`.
RECIPES = {
    "shots": ("", "out/migrated.sgy --colours grey"),
    "avo": ("gathers=cmps.sgy picks=picks.txt", "out/gradient.sgy"),
    "conditioning": ("survey=survey.sgy", "out/conditioned.sgy --compare survey.sgy"),
    "merge": ("survey=south.sgy other=north.sgy", "out/merged.png"),
    "lines": ("", "out/17.sgy --colours grey"),
    "faults": ("survey=survey.sgy", "out/fault_likelihood.sgy"),
    "horizon": (ON_HORIZON, "out/amplitude.png"),
    "blend": (ON_HORIZON, "out/blend.png"),
    "inversion": ("survey=survey.sgy", "out/impedance.png"),
    "depth": (f"{ON_HORIZON} picks=picks.txt last=1300m", "out/depth.png"),
    "timelapse": ("survey=survey.sgy monitor=monitor.sgy", "out/time_shift.sgy --limits 0,6"),
    "network/network": (f"survey=survey.sgy {NETWORK}", "out/prob.sgy"),
}


def shrink(source: Path, target: Path) -> None:
    picture = Image.open(source).convert("RGB")
    picture.thumbnail((WIDTH, WIDTH), Image.Resampling.LANCZOS)
    for quality in range(90, 0, -5):
        picture.save(target, quality=quality, optimize=True, subsampling=0)
        if target.stat().st_size < MOST_BYTES:
            return


def main() -> None:
    pipe, work = Path(sys.argv[1]).resolve(), Path(sys.argv[2])

    def run(*command: str | Path) -> None:
        subprocess.run(command, cwd=work, check=True)

    work.mkdir(exist_ok=True)
    PICTURES.mkdir(exist_ok=True)
    for name, text in {"data.yaml": DATA, "picks.txt": "0 1800\n2000 3000\n"}.items():
        (work / name).write_text(text)
    run(pipe, "run", "data.yaml", "--quiet")
    for name in sys.argv[3:] or RECIPES:
        params, shown = RECIPES[name]
        if name == "network/network":
            run(sys.executable, EXAMPLES / "network" / "build_model.py", "model.onnx")
        settings = [f"--set={param}" for param in params.split()]
        run(pipe, "run", EXAMPLES / f"{name}.yaml", "--quiet", *settings)
        if not shown.endswith(".png"):
            run(pipe, "view", *shown.split(), "-o", "view.png", "--quiet")
            shown = "view.png"
        shrink(work / shown, PICTURES / f"{Path(name).name}.jpg")


if __name__ == "__main__":
    main()
