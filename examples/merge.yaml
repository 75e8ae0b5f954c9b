# Joins two surveys by their coordinates, on the bins and samples of the first, and fades from one to
# the other where they overlap. Their grids may differ in size, spacing and direction.
#
#   pipe run examples/merge.yaml --set survey=north.sgy --set other=south.sgy
params:
  survey:
  other:
  out: out
  balance: true  # give each an RMS of 1, since a merge changes no amplitudes
stages:
  - read: $other
  - normalize: {method: rms, live_only: true}
    when: balance
    as: second

  - read: $survey
  - normalize: {method: rms, live_only: true}
    when: balance
  - merge: {with: second, overlap: feather, width: 10}
  - write: {path: $out/merged.sgy, text_header: auto}
  - qc: $out/merged.png
