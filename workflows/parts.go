package workflows

// Parts divides a workflow into those of its stages that share no data, each as a
// workflow of its own, in the order in which they begin. Stages that lead to no
// output stay with the first.
func (w *Workflow) Parts() (parts []*Workflow) {
	leaders := map[*entry]*entry{}
	leader := func(e *entry) *entry {
		for leaders[e] != nil {
			e = leaders[e]
		}
		return e
	}
	writes := map[*entry]bool{}
	for _, e := range w.entries {
		for _, input := range e.inputs {
			// The earlier leads, which keeps the chains short.
			if a, b := leader(input), leader(e); a != b {
				leaders[b], writes[a] = a, writes[a] || writes[b]
			}
		}
		if e.output != "" {
			writes[leader(e)] = true
		}
	}
	numbers := map[*entry]int{}
	var idle []*entry
	for _, e := range w.entries {
		lead := leader(e)
		if !writes[lead] {
			idle = append(idle, e)
			continue
		}
		if _, known := numbers[lead]; !known {
			numbers[lead], parts = len(parts), append(parts, w.with(nil))
		}
		parts[numbers[lead]].entries = append(parts[numbers[lead]].entries, e)
	}
	if len(parts) < 2 {
		return []*Workflow{w}
	}
	parts[0].entries = append(parts[0].entries, idle...)
	for _, part := range parts[1:] {
		part.findings.warnings = nil // those of the file are given once
	}
	return parts
}

// Join returns the workflow of some parts of one, whose graph has the nodes of each in turn.
func Join(parts []*Workflow) *Workflow {
	var entries []*entry
	for _, part := range parts {
		entries = append(entries, part.entries...)
	}
	return parts[0].with(entries)
}

// Inputs returns the files that the workflow is declared to read, in order.
func (w *Workflow) Inputs() (paths []string) {
	for _, e := range w.entries {
		paths = append(paths, e.inputPaths()...)
	}
	return paths
}

func (w *Workflow) with(entries []*entry) *Workflow {
	other := *w
	other.entries = entries
	return &other
}
