# An amplitude map round a horizon, and the survey flattened on it.
#
#   pipe run examples/horizon.yaml --set survey=survey.sgy --set horizon=top.dat
params:
  survey:
  horizon:
  out: out
  gate: 12ms  # above and below the horizon
stages:
  - read: $survey
    as: seis
  - horizon: $horizon
    as: top

  - extract: {top: top, above: $gate, below: $gate, statistic: rms}
    from: seis
  - write: $out/amplitude.xyz  # for a workstation
  - write: $out/amplitude.tif  # for a GIS
  - qc: {path: $out/amplitude.png, label: RMS amplitude}

  - flatten: {horizon: top}
    from: seis
  - write: $out/flat.sgy
