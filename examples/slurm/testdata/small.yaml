params: {out: small.npy, inlines: 8}
stages:
  - synthetic: {shape: [$inlines, 64, 256]}
  - envelope:
  - write: $out
