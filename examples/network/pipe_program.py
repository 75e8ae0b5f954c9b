"""Make one function of arrays into a program for pipe's exec stage.

Copy this file beside your own. It needs only NumPy.

    from pipe_program import Array, serve

    def model(amplitude: Array, dip: Array) -> tuple[Array, Array]:
        ...

    serve(model)

The function takes an array for each input, and returns one for each output. The same
program runs with `persistent` or without, and on chunks or patches.
"""

import inspect
import json
import os
import sys
from collections.abc import Callable
from dataclasses import dataclass, fields
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float32]
Model = Callable[..., NDArray[Any] | tuple[NDArray[Any], ...] | list[NDArray[Any]]]


@dataclass(frozen=True)
class Geometry:
    """Where in the survey the arrays lie. A function gets it if it has a parameter `geometry`."""

    first_inline: int
    inline_step: int
    first_crossline: int
    crossline_step: int
    first_sample: float
    sample_interval: float
    sample_unit: str
    origin: list[int]  # the index in the volume of the arrays' first sample
    volume_shape: list[int]
    profiling: bool  # the arrays are a probe's, and the result is dropped


def threads() -> int:
    """Return the CPUs that the stage's `threads` gives this program."""
    return int(os.environ.get("OMP_NUM_THREADS", "1"))


def arguments() -> list[str]:
    """Return the arguments in the stage's `command`, without the files that pipe adds."""
    request = json.loads(os.environ.get("PIPE_REQUEST") or '{"inputs": [], "outputs": []}')
    return sys.argv[1 : len(sys.argv) - len(request["inputs"]) - len(request["outputs"])]


def serve(model: Model) -> None:
    """Run a function on whatever pipe sends, until it sends no more.

    Given gathers, a function with a parameter `offsets` also gets those.
    """
    if only := os.environ.get("PIPE_REQUEST"):
        _answer(model, json.loads(only))
        return
    # Nothing that the function or its libraries print can then pass for an answer.
    sys.stdout.flush()
    with os.fdopen(os.dup(1), "w") as answers:
        os.dup2(2, 1)
        for line in sys.stdin:
            _answer(model, json.loads(line))
            print("\ndone", file=answers, flush=True)


def _answer(model: Model, request: dict[str, Any]) -> None:
    results = model(*map(np.load, request["inputs"]), **_extras(model, request))
    if not isinstance(results, tuple | list):
        results = (results,)
    paths = request["outputs"]
    if len(results) != len(paths):
        raise ValueError(f"the function returned {len(results)} arrays for {len(paths)} outputs")
    for path, result in zip(paths, results, strict=True):
        np.save(path, np.ascontiguousarray(result, np.float32))


def _extras(model: Model, request: dict[str, Any]) -> dict[str, Geometry | Array]:
    try:
        wanted = inspect.signature(model).parameters
    except ValueError:  # a function written in C may have no signature
        return {}
    extras: dict[str, Geometry | Array] = {}
    if "geometry" in wanted:
        extras["geometry"] = Geometry(**{f.name: request[f.name] for f in fields(Geometry)})
    if "offsets" in wanted and "offsets" in request:
        extras["offsets"] = np.load(request["offsets"])
    return extras
