package planner

import (
	"fmt"
	"math"
	"strings"
	"text/tabwriter"
)

// String explains the plan to people.
func (p *Plan) String() string {
	var text strings.Builder
	w := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	fmt.Fprintf(w, "Budget %s, %s of %s, safety %g, chunking %s\n",
		FormatSize(p.Budget), plural(int64(p.Workers), "worker"), FormatSize(p.WorkerBudget), p.Safety, p.Chunking)
	if len(p.Stages) > 0 {
		fmt.Fprint(w, "\nline\tstage\tpass\thalo\tcube\tchunk\tmemory model, in bytes\tR²\tclass\n")
	}
	for _, s := range p.Stages {
		halo, cube := fmt.Sprintf("%d,%d,%d", s.Halo[0], s.Halo[1], s.Halo[2]), s.Cube.String()
		if s.Trace {
			halo = fmt.Sprintf("%d,%d,trace", s.Halo[0], s.Halo[1])
		}
		if s.CubeEdge == 0 {
			cube = "none fits"
		}
		fmt.Fprintf(w, "%d\t%s\t%d\t%s\t%s\t%v\t%v\t%.4f\t%s\n", s.Line, s.Operator, s.Pass, halo, cube, s.Chunk, s.Model, s.Model.R2, s.Model.Class)
	}
	for number, pass := range p.Passes {
		fmt.Fprintf(w, "\nPass %d: %s\n", number+1, pass.Title)
		planes := "rolling"
		if pass.Resident {
			planes = "resident"
		}
		m := pass.Memory
		fmt.Fprintf(w, "  chunks\t%d of %v, %s, with a halo of %d,%d,%d, over %v\n",
			pass.Chunks, pass.Chunk, planes, pass.Halo[0], pass.Halo[1], pass.Halo[2], pass.Region.Shape())
		if pass.Boxes != nil {
			fmt.Fprintf(w, "  computes\tonly the %.2g%% of that which is needed, in %d boxes\n",
				100*float64(pass.Voxels())/float64(pass.Region.Shape().Voxels()), len(pass.Boxes))
		}
		fmt.Fprintf(w, "  limited by\t%s\n", pass.LimitedBy)
		fmt.Fprintf(w, "  model\t%v (R² %.4f); %v\n", pass.Model, pass.Model.R2, pass.Model.Time)
		fmt.Fprintf(w, "  memory\t%s = %s process + %s shared + %d x (%s chunk + %s buffers)\n", FormatSize(m.Peak()),
			FormatSize(m.Process), FormatSize(m.Shared), m.Busy, FormatSize(m.Chunk), FormatSize(m.Buffers))
		fmt.Fprintf(w, "  storage\t%v\n", pass.Traffic)
		fmt.Fprintf(w, "  time\t%s\n", FormatSeconds(pass.PredictedSeconds))
	}
	fmt.Fprintf(w, "\nPredicted: peak %s, time %s, output %s, scratch %s\n",
		FormatSize(p.PredictedPeak), FormatSeconds(p.PredictedSeconds), FormatSize(p.OutputBytes), FormatSize(p.ScratchBytes))
	for _, note := range p.Notes {
		fmt.Fprintln(w, note)
	}
	for _, warning := range p.Warnings {
		fmt.Fprintln(w, "warning:", warning)
	}
	_ = w.Flush() // a Builder does not fail
	return text.String()
}

// title says in a line what the pass reads, runs and makes.
func (p *draft) title() string {
	var reads, stages, targets []string
	for _, n := range p.reads {
		if p.spilled[n] {
			reads = append(reads, "scratch")
		} else {
			reads = append(reads, n.Label())
		}
	}
	for _, n := range p.stages {
		stages = append(stages, n.Label())
	}
	for _, t := range p.targets {
		targets = append(targets, t.label())
	}
	title := abridge(reads)
	if len(stages) > 0 {
		title += " -> " + abridge(stages)
	}
	return title + " -> " + abridge(targets)
}

func abridge(names []string) string {
	const most = 6
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most-1], ", "), len(names)-most+1)
	}
	return strings.Join(names, ", ")
}

// String formats the memory model as a formula.
func (m Model) String() string {
	var terms []string
	if m.Alpha >= 0.05 {
		terms = append(terms, fmt.Sprintf("%.1f V", m.Alpha))
	}
	if math.Abs(m.Beta) >= 0.05 {
		terms = append(terms, fmt.Sprintf("%.1f f", m.Beta))
	}
	return strings.ReplaceAll(strings.Join(append(terms, FormatSize(int64(m.Gamma))), " + "), "+ -", "- ")
}

func plural(n int64, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}
