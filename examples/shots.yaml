# Takes synthetic marine shots to a migrated stack, with velocities that it picks itself. It needs no data.
# For your own, put `read` in place of `synthetic`.
#
#   pipe run examples/shots.yaml
params:
  shape: [1, 200, 500]  # sail lines, shots a line, samples
  out: out
stages:
  - synthetic: {shape: $shape, channels: 80}
  - sort: cmp
  - top_mute: {offsets: [100m, 2100m], times: [50ms, 1000ms]}
    as: cmps

  # The CMPs at the ends have too few traces for a pick, and take this guess.
  - stack:
  - expr: 0 * x + 1900 + 0.5 * time
    as: guess

  - velocity_scan: {velocities: [1500, 3500, 40], output: velocity}
    from: cmps
  - gaussian: [0, 10, 0]
  - merge: {with: guess, by: lines}
    as: velocity
  - write: $out/velocity.sgy

  - nmo: {velocity: velocity}
    from: cmps
  - stack:
  - write: $out/stack.sgy
  - migrate: {velocity: velocity, aperture: 600m}
  - write: $out/migrated.sgy
