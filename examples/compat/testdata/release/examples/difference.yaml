# Time-lapse difference of two surveys on one grid, and their NRMS repeatability in percent: 0 where
# they agree, 141 where they are unrelated noise and 200 where they are opposite.
#
#   pipe run examples/difference.yaml --set survey=2019.sgy --set monitor=2024.sgy
params:
  survey:
  monitor:
  out: out
  window: 60ms
stages:
  # Bring both to the same band and level.
  - read: $survey
  - butterworth: &band {low: 8Hz, high: 60Hz}
  - normalize: &level {method: rms, live_only: true}
    as: before
  - rms: &gate {size: [1, 1, $window]}
    as: rms_before

  - read: $monitor
  - butterworth: *band
  - normalize: *level
    as: after
  - rms: *gate
    as: rms_after

  - expr: after - before
  - write: $out/difference.sgy
  - rms: *gate
  - expr: where(rms_before + rms_after > 0, 200 * x / (rms_before + rms_after), 0)
  - write: $out/nrms.sgy
  - stats: $out/nrms.json
