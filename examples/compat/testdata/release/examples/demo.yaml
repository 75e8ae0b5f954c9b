# A tour on a made-up survey: condition it, then branch into attributes.
#
#   make demo
params:
  shape: [160, 200, 300]
  out: out
stages:
  - synthetic: {shape: $shape, seed: 1}
  - write: $out/survey.sgy

  - butterworth: {low: 5Hz, high: 70Hz}
  - structure_smooth:
    as: clean
  - qc: {path: $out/conditioned.png, title: Synthetic survey after conditioning}
  - stats: $out/conditioned.json

  - gaussian: {sigma: 1}
  - envelope:
  - gst3d: {output: dip}
  - write: $out/dip.sgy

  - semblance: {size: [3, 3, 36ms]}
    from: clean
  - write: $out/semblance.sgy

  - phase:
    from: clean
  - write: $out/phase.zarr
