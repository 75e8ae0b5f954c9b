# Time-lapse difference of two surveys on one grid, and their NRMS repeatability in percent: 0 where
# they agree, 141 where they are unrelated noise and 200 where they are opposite.
#
#   pipe run examples/difference.yaml --set survey=2019.sgy --set monitor=2024.sgy
params:
  survey:
  monitor:
  out: out
  window: 60ms
  gain: 1  # brings the monitor to the survey's level; measure it where nothing has changed
stages:
  # Bring both to the same band. Scaling each by its own RMS would spread a real change over every trace.
  - read: $survey
  - butterworth: &band {low: 8Hz, high: 60Hz}
    as: before
  - rms: &gate {size: [1, 1, $window]}
    as: rms_before

  - read: $monitor
  - butterworth: *band
  - scale: $gain
    as: after
  - rms: *gate
    as: rms_after

  - expr: after - before
  - write: {path: $out/difference.sgy, text_header: auto}
  - rms: *gate
  - expr: where(rms_before + rms_after > 0, 200 * x / (rms_before + rms_after), 0)
  - write: {path: $out/nrms.sgy, text_header: auto}
  - stats: $out/nrms.json
