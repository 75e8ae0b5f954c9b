# A tour on a made-up survey: condition it, then branch into attributes.
#
#   make demo
params:
  shape: [160, 200, 300]
  out: out
stages:
  - synthetic: {shape: $shape, seed: 1}
  - write: {path: $out/survey.sgy, text_header: auto}

  - butterworth: {low: 5Hz, high: 70Hz}
  - structure_smooth: {interpolation: sinc}
    as: clean
  - qc: {path: $out/conditioned.png, title: Synthetic survey after conditioning}
  - stats: $out/conditioned.json

  - gaussian: {sigma: 1}
  - envelope:
  - gst3d: {output: dip}
  - write: {path: $out/dip.sgy, text_header: auto}

  - semblance: {size: [3, 3, 36ms]}
    from: clean
  - write: {path: $out/semblance.sgy, text_header: auto}

  - phase:
    from: clean
  - write: $out/phase.zarr
