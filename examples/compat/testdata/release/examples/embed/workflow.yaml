# The program beside this file adds the operator `teager`.
stages:
  - synthetic: {shape: [20, 30, 100]}
  - write: out/survey.npy
  - teager: {lag: 8ms}
  - write: out/energy.npy
