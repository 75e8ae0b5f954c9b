# Conditions gathers for AVO, and makes near and far stacks, the intercept, the gradient and their product.
#
#   pipe run examples/avo.yaml --set gathers=cmps.sgy --set picks=velocities.txt
params:
  gathers:
  picks:
  out: out
stages:
  - read: {path: $gathers, gathers: cmp}
  - nmo: {velocity: $picks}
  - trim_statics: {max: 8ms}
    as: flat

  - stack: {angles: [0, 15], velocity: $picks}
  - write: $out/near.sgy
  - {stack: {angles: [20, 35], velocity: $picks}, from: flat}
  - write: $out/far.sgy

  - {avo: {velocity: $picks, output: intercept}, from: flat, as: intercept}
  - write: $out/intercept.sgy
  - {avo: {velocity: $picks, output: gradient}, from: flat, as: gradient}
  - write: $out/gradient.sgy
  - expr: intercept * gradient
  - write: $out/product.sgy
