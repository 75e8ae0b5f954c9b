"""Run an ONNX model as a program for the exec stage.

Each input and output of the model is [batch, channel, inline, crossline, sample], with one
channel, and they match the stage's in order.

Usage: predict.py MODEL.onnx
"""

import onnxruntime
from pipe_program import Array, arguments, serve, threads


def main() -> None:
    (path,) = arguments()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads()
    known = onnxruntime.get_available_providers()
    providers = [
        name for name in ("CUDAExecutionProvider", "CPUExecutionProvider") if name in known
    ]
    session = onnxruntime.InferenceSession(path, options, providers=providers)
    names = [tensor.name for tensor in session.get_inputs()]

    def predict(*patches: Array) -> list[Array]:
        feed = {name: patch[None, None] for name, patch in zip(names, patches, strict=True)}
        return [result[0, 0] for result in session.run(None, feed)]

    serve(predict)


if __name__ == "__main__":
    main()
