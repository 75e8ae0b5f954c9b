# Compares two surveys that were shot on different grids: how much later the monitor is, what differs once
# that is undone, and the NRMS repeatability in percent. All is on the grid of the base survey.
#
#   pipe run examples/timelapse.yaml --set survey=2019.sgy --set monitor=2024.sgy
params:
  survey:
  monitor:
  out: out
  max: 12ms  # the greatest time shift
stages:
  - read: $survey
    as: base
  - read: $monitor
  - regrid: {like: base}
    as: regridded

  - align: {to: base, max: $max, output: shift}
  - write: $out/time_shift.sgy

  - align: {to: base, max: $max}
    from: regridded
    as: aligned
  - expr: aligned - base
  - write: $out/difference.sgy

  - nrms: {to: base, window: 60ms}
    from: aligned
  - write: $out/nrms.sgy
