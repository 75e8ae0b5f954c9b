# Spectral decomposition: one amplitude volume for each frequency, for an RGB blend. Thin beds and
# channels tune at frequencies that depend on their thickness.
#
#   pipe run examples/spectral.yaml --set survey=f3.sgy --set freqs=12Hz,24Hz,48Hz
params:
  survey:
  out: out
  freqs: [15Hz, 30Hz, 45Hz]
  cycles: 6 # more cycles sharpen frequency and blur time
  balance: true # give each band an RMS of 1, so that the strongest does not swamp the blend
stages:
  - read: $survey
  - for: {f: $freqs}
    stages:
      - spectral: {frequency: $f, cycles: $cycles}
      - normalize: {method: rms, live_only: true}
        when: balance
      - write: {path: "$out/spectral_${f}.sgy", text_header: auto}
