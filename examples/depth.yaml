# Converts a survey and a horizon to depth, by stacking velocities. Those only approximate the
# vertical ones, so tie the result to wells before you trust a depth.
#
#   pipe run examples/depth.yaml --set survey=survey.sgy --set horizon=top.dat --set picks=velocities.txt
params:
  survey:
  horizon:
  picks:
  out: out
  interval: 5m
  last: 3000m
stages:
  - {read: $survey, as: seis}
  - {velocities: $picks, as: velocity}  # or read a cube, on any grid

  - {horizon: $horizon, from: seis}
  - to_depth: {velocity: velocity, kind: rms}
    as: top
  - write: $out/top_depth.xyz

  - to_depth: {velocity: velocity, kind: rms, interval: $interval, last: $last}
    from: seis
  - write: {path: $out/depth.sgy, text_header: auto}
  - qc: {path: $out/depth.png, horizons: [top]}
