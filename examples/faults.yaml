# Attributes for picking faults: fault likelihood, discontinuity along the layers, dip, azimuth and curvature.
#
#   pipe run examples/faults.yaml --set survey=f3.sgy --set "window=[3, 3, 44ms]"
params:
  survey:
  out: out
  window: [3, 3, 36ms]
stages:
  - read: $survey
    as: raw

  # The scan averages noise away by itself, so it needs no smoothing first. Both outputs share it.
  - for: {kind: [likelihood, thinned]}
    from: raw
    stages:
      - fault_likelihood: $kind
      - write: {path: "$out/fault_${kind}.sgy", text_header: auto}

  - structure_smooth: {method: median, interpolation: sinc}
    from: raw
    as: clean

  # Steering keeps steep layers from looking like faults. Where there is no signal, semblance is 0.
  - semblance: {size: $window, steer: true, interpolation: sinc}
  - expr: where(x > 0, 1 - x, 0)
  - write: {path: $out/discontinuity.sgy, text_header: auto}
  - qc: $out/discontinuity.png

  # Both come from one structure tensor, which is computed once.
  - for: {attribute: [dip, azimuth]}
    from: clean
    stages:
      - gst3d: {output: $attribute, size: [5, 5, 9]}
      - write: {path: "$out/${attribute}.sgy", text_header: auto}

  # A fault with little throw shows as a pair: positive on its high side, negative on its low side.
  - for: {kind: [most_positive, most_negative]}
    from: clean
    stages:
      - curvature: {output: $kind, sigma: 1.5}
      - write: {path: "$out/curvature_${kind}.sgy", text_header: auto}
