# An intermediate is being read at the gate.
params: {out: out}
stages:
  - read: survey.sgy
  - exec: {command: [cp], halo: 0}
  - normalize:
  - exec: {command: [sh, gate.sh], halo: 0}
  - write: ${out}/normal.npy
