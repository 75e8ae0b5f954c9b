# A team's own Python filter, run out of core. It takes some 350 bytes a voxel,
# which nobody need know: pipe measures it and sizes the chunks.
#
#   pipe run examples/despike.yaml --set survey=survey.sgy --memory 2GiB
params:
  survey:
  out: out
  python: python3
  script: examples/despike.py
stages:
  - read: $survey
  - exec:
      command: [$python, $script, "6"]
      halo: [1, 1, 1]
      timeout: 600s
  - write: {path: "${out}/despiked.sgy", text_header: auto}
