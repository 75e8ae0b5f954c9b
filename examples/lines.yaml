# Balances every 2D line in a folder, for delivery:
#   pipe run examples/lines.yaml --set lines='survey/*.sgy' --keep-going --provenance records
params:
  lines: lines/*.sgy

stages:
  - for: {line: '${glob(lines)}'}
    stages:
      - read: $line
      - ormsby: [4Hz, 8Hz, 60Hz, 80Hz]
      - agc: 500ms
      - write: {path: 'out/${stem(line)}.sgy', text_header: auto}
