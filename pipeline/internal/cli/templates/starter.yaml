# A starter workflow for {{comment .Survey}}:
# {{.Inline.Count}} inlines, {{.Crossline.Count}} crosslines, {{.Samples.Count}} samples every {{.Length 1}}.
#
#   {{comment .Command}}
#
# `pipe plan` shows what it would take, and `pipe ops` lists the operators.
version: 1
params:  # change one for a run with --set name=value
  survey: {{yaml .Survey}}
  out: {{yaml (print "out/" .Name)}}
stages:
  - read:
      path: $survey
{{- range $name, $value := .Options}}
      {{$name}}: {{yaml $value}}
{{- end}}
{{- if .Samples.Assumed}}
      # The file does not give its sampling. If this is wrong, so are the frequencies below.
      sample_interval: {{.Length 1}}
{{- end}}
  # Look before you filter: three slices, the spectrum and the histogram.
  - qc: ${out}_input.png

  # To try settings quickly, work on a part:
  # - crop: {inline: [{{.Inline.First}}, {{.Inline.At .Tenth}}]}
{{if .Time}}
  # The Nyquist frequency is {{.Nyquist 1}}. Set the corners by the spectrum in the picture above.
  - butterworth: {low: {{.Nyquist 0.04}}, high: {{.Nyquist 0.6}}}
{{- else}}
  # The survey is in depth, so there is no bandpass: filters in Hz need time.
{{- end}}
  # Smooth along the layers, but not across faults.
  - structure_smooth:
    as: clean
  - write: {{.Output "conditioned"}}

  # Each attribute starts from the conditioned volume. Reflection strength:
  - envelope:
    from: clean
  - write: {{.Output "envelope"}}

  # Continuity, which is low at faults and at the edges of channels:
  - semblance: {size: [3, 3, {{.Length 9}}]}
    from: clean
  - write: {{.Output "semblance"}}
