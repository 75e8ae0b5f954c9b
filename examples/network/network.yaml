# A network with two inputs and two outputs, on patches of a fixed shape. It is loaded
# once for each worker, and gives the same bits in any budget.
#
#   python3 examples/network/build_model.py model.onnx
#   pipe run examples/network/network.yaml --set survey=survey.sgy
params:
  survey:
  out: out
  model: model.onnx
  python: python3
  script: examples/network/predict.py
stages:
  - read: $survey
    as: amplitude
  - gst3d: dip
    as: dip
  - from: amplitude
    exec:
      command: [$python, $script, $model]
      inputs: [dip]
      outputs: [prob, edge]
      patch: [32, 32, 32]
      overlap: 8
      persistent: true
      threads: 1
      timeout: 600s
  - write: "${out}/prob.sgy"
  - from: edge
    write: "${out}/edge.sgy"
