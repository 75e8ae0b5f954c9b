# At the gate a store is written, and a file and an intermediate are half written.
params: {out: out}
stages:
  - read: survey.sgy
  - write: {path: "${out}/copy.zarr", chunks: [4, 48, 150]}
  - exec: {command: [sh, gate.sh], halo: 0}
  - write: ${out}/copy.sgy
  - normalize:
  - write: ${out}/normal.npy
