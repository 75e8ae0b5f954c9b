params: {out: out}
stages:
  - read: shots.sgy
    as: shots
  - nmo: 2200m/s
  - write: ${out}/shots.sgy
  - sort: cmp
    from: shots
  - nmo: 2200m/s
  - write: ${out}/cmps.sgy
  - stack:
  - write: ${out}/stack.sgy
