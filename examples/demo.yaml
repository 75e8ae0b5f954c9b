# A tour on a made-up survey: condition it, find its faults, pick a horizon and map it.
#
#   make demo
params:
  shape: [160, 200, 300]
  out: out
stages:
  - synthetic: {shape: $shape, seed: 11}
  - write: {path: $out/survey.sgy, text_header: auto}
    as: survey

  - butterworth: {low: 5Hz, high: 70Hz}
  - structure_smooth: {method: median, interpolation: sinc}
    as: clean
  - stats: $out/conditioned.json

  # One peak stands out between these times. For picks of your own, use `horizon: FILE`.
  - extract: {top: 680ms, base: 880ms, statistic: time_of_max}
    as: top
  - write: $out/horizon.irap
  - qc: {path: $out/horizon.png, title: The horizon}
  - qc: {path: $out/conditioned.png, title: Synthetic survey after conditioning, horizons: [top]}
    from: clean

  - extract: {top: top, above: 12ms, below: 12ms, statistic: rms}
  - write: $out/amplitude.tif
  - qc: {path: $out/amplitude.png, title: Amplitude on the horizon, label: RMS}

  - {spectral: 15Hz, from: clean}
  - {extract: {top: top}, as: low}
  - {spectral: 30Hz, from: clean}
  - {extract: {top: top}, as: middle}
  - {spectral: 45Hz, from: clean}
  - {extract: {top: top}, as: high}
  - rgb: {path: $out/blend.png, red: low, green: middle, blue: high, title: "15, 30 and 45 Hz on the horizon"}

  - fault_likelihood:
    from: survey
  - write: {path: $out/faults.sgy, text_header: auto}

  - semblance: {size: [3, 3, 36ms]}
    from: clean
  - write: {path: $out/semblance.sgy, text_header: auto}

  - gaussian: {sigma: 1}
    from: clean
  - envelope:
  - gst3d: {output: dip}
  - write: {path: $out/dip.sgy, text_header: auto}

  - phase:
    from: clean
  - write: $out/phase.zarr
