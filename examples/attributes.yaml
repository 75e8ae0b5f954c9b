# Edges from two attributes, and three frequency bands.
#
#   pipe run examples/attributes.yaml --set survey=f3.sgy
params:
  survey: survey.sgy
  freqs: [15Hz, 30Hz, 45Hz]
resources: {memory: 2GiB, workers: 8}        # optional
stages:
  - read: $survey                            # or {path: ..., inline_byte: 9, crossline_byte: 21}
  - butterworth: {low: 8Hz, high: 60Hz}
    as: clean
  - envelope:
    as: amp
  - semblance: {size: [3, 3, 36ms]}
    from: clean
    as: coh
  - expr: amp * (1 - coh)
  - write: {path: out/edges.sgy, text_header: auto}
  - for: {f: $freqs}
    from: clean
    stages:
      - spectral: {frequency: $f}
      - write: out/spectral_${f}.zarr
