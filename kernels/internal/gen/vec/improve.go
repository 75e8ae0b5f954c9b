package vec

import "slices"

// findUses notes which instructions read each vector.
func findUses(code []instruction) {
	for at, in := range code {
		for n, op := range in.operands {
			if v, ok := op.(*vector); ok {
				in.operands[n] = use{in: v}
			}
			if u, ok := in.operands[n].(use); ok && u.in != nil {
				u.in.uses = append(u.in.uses, at)
			}
		}
	}
}

// absorbLoads lets arithmetic read memory itself, in place of a load that nothing
// else needs.
func absorbLoads(code []instruction) {
	loadedAt := map[*vector]int{}
	for at, in := range code {
		if in.scalar != nil || in.boundary || in.stores {
			clear(loadedAt)
		} else if in.name == "VMOVUPS" {
			loadedAt[in.operands[1].(use).out] = at
		}
		for n := range in.swappable {
			v := in.operands[n].(use).in
			if load, ok := loadedAt[v]; ok && len(v.uses) == 1 {
				in.operands[n], in.operands[0] = in.operands[0], code[load].operands[0]
				code[load] = instruction{scalar: func() {}}
				break
			}
		}
	}
}

// hoistable returns as many of the constants that code reads as leave it enough
// registers, busiest first.
func hoistable(code []instruction, registers int) (constants []*vector) {
	live, most := 0, 0
	for at, in := range code {
		dead := map[*vector]bool{}
		for _, op := range in.operands {
			switch u, _ := op.(use); {
			case u.in == nil:
			case u.in.home == nil && u.in.uses[len(u.in.uses)-1] == at:
				dead[u.in] = true
			case u.in.home != nil && !slices.Contains(constants, u.in):
				constants = append(constants, u.in)
			}
			if u, _ := op.(use); u.out != nil && len(u.out.uses) > 0 {
				live++
			}
		}
		live -= len(dead)
		most = max(most, live)
	}
	slices.SortStableFunc(constants, func(a, b *vector) int { return len(b.uses) - len(a.uses) })
	return constants[:max(0, min(len(constants), registers-most-3))]
}
