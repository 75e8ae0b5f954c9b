# Turns a zero-phase stack into relative impedance, after undoing absorption. Nothing here evens out amplitudes, which
# the inversion needs. With LAS logs, put `well: [a.las, b.las]` in place of `slope`, and 0.1 is then about 10% harder.
#
#   pipe run examples/inversion.yaml --set survey=survey.sgy --set q=120
params:
  survey:
  out: out
  q: 0                   # the quality factor, or 0 if absorption has been undone already
  band: [5, 10, 55, 70]  # where the seismic is above its noise
  slope: -0.7            # of the spectrum of impedance
stages:
  - read: $survey
    as: raw
  - q_compensate: {q: $q, max_gain: 15}
    when: q > 0
  - coloured_inversion: {band: $band, slope: $slope}
  - mute: {like: raw}
  - write: $out/impedance.sgy
  - qc: $out/impedance.png
