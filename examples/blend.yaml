# Three frequencies on a horizon, as the red, green and blue of one picture. A bed takes the colour
# of the frequency that its thickness tunes: red where it is thick, and blue where it is thin.
#
#   pipe run examples/blend.yaml --set survey=survey.sgy --set horizon=top.dat --set high=60Hz
params:
  survey:
  horizon:
  out: out
  low: 15Hz
  middle: 30Hz
  high: 45Hz
stages:
  - {read: $survey, as: seis}
  - {horizon: $horizon, as: top}

  - {spectral: $low, from: seis}
  - {extract: {top: top}, as: red}
  - write: $out/red.xyz

  - {spectral: $middle, from: seis}
  - {extract: {top: top}, as: green}
  - write: $out/green.xyz

  - {spectral: $high, from: seis}
  - {extract: {top: top}, as: blue}
  - write: $out/blue.xyz

  - rgb: {path: $out/blend.png, red: red, green: green, blue: blue, title: "$low, $middle and $high"}
