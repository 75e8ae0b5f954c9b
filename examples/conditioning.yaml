# Condition a stack for interpretation: band-pass, attenuate random noise, smooth along the layers,
# balance the amplitudes if asked, and put back the mute that the filters have filled.
#
#   pipe run examples/conditioning.yaml --set survey=f3.sgy --set balance=true
params:
  survey:
  out: out
  corners: [4Hz, 8Hz, 60Hz, 80Hz]
  balance: false # AGC loses true amplitudes, so it is off unless asked for
stages:
  - read: $survey
    as: raw
  - ormsby: $corners
    as: banded
  - fx_decon: {band: $corners}
  - structure_smooth: {radius: 1, method: median, interpolation: sinc} # the median keeps faults sharp
    as: smooth
  - agc: {window: 500ms}
    when: balance
  - mute: {like: raw}
  - write: {path: $out/conditioned.sgy, text_header: auto}
  - qc: $out/conditioned.png

  # What those two took out should look like noise, with no layers in it.
  - expr: banded - smooth
  - qc: $out/removed.png
  - stats: $out/removed.json
