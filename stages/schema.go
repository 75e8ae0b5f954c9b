package stages

import "slices"

// Schema returns the JSON Schema of what follows the operator's name in a
// workflow: nothing, its main parameter, or a mapping of its parameters. Text
// that holds a dollar is allowed anywhere, since it may expand to anything.
func (op Operator) Schema() map[string]any {
	properties, required := map[string]any{}, []string{}
	for _, p := range op.Params {
		properties[p.Name] = p.schema()
		if p.Required {
			required = append(required, p.Name)
		}
	}
	forms := []any{
		map[string]any{"type": "object", "properties": properties, "required": required, "additionalProperties": op.ParamFor != nil},
		textMatching(`\$`),
	}
	if len(required) == 0 {
		forms = append(forms, map[string]any{"type": "null"})
	}
	if len(op.Params) > 0 && !slices.ContainsFunc(op.Params[1:], func(p Param) bool { return p.Required }) {
		forms = append(forms, op.Params[0].schema())
	}
	return map[string]any{"description": sentence(op.Summary), "anyOf": forms}
}

func (p Param) schema() map[string]any {
	one := append(p.itemForms(), textMatching(`\$`))
	if p.Takes != 0 && !p.Kind.IsText() {
		one = append(one, textMatching(`^[^-+.0-9]`)) // the name of a result
	}
	if p.Access == Reads && !p.Kind.IsText() {
		one = append(one, textMatching(`[./]`)) // a file
	}
	forms := slices.Clone(one)
	if p.Count != 0 {
		list := map[string]any{"type": "array", "items": map[string]any{"anyOf": one}}
		if p.Count != Any {
			list["minItems"], list["maxItems"] = p.Count, p.Count
		}
		if p.Count != Any && p.Count != 3 {
			forms = []any{textMatching(`\$`)}
		}
		forms = append(forms, list)
	}
	if p.OrPoints {
		forms = append(forms, map[string]any{"type": "array", "items": map[string]any{"anyOf": Param{Kind: Point}.itemForms()}})
	}
	if len(p.Choices) > 0 && !p.onlyChoices() {
		forms = append(forms, map[string]any{"enum": p.Choices})
	}
	schema := map[string]any{"description": sentence(p.Doc) + " Takes " + p.values("%s") + ".", "anyOf": forms}
	if p.allowsInfinity() {
		schema["default"] = literal(p.Default)
	} else if p.Default != nil {
		schema["default"] = p.Default
	}
	return schema
}

// itemForms returns the schemas of the ways to write one value.
func (p Param) itemForms() []any {
	switch {
	case p.onlyChoices():
		return []any{map[string]any{"enum": p.Choices}}
	case p.Kind.IsText():
		return []any{map[string]any{"type": []string{"string", "number", "boolean"}}}
	case p.Kind == Point:
		coordinate := map[string]any{"anyOf": []any{map[string]any{"type": "number"}, textMatching(`\$`)}}
		return []any{map[string]any{"type": "array", "items": coordinate, "minItems": 2, "maxItems": 2}}
	case p.Kind == Bool:
		return []any{map[string]any{"enum": []any{true, false, "yes", "no", "on", "off"}}}
	}
	number := map[string]any{"type": "number"}
	if p.Kind.isWhole() {
		number["type"] = "integer"
	}
	if r := p.Range; r.bounded {
		if r.open {
			number["exclusiveMinimum"] = r.min
		} else {
			number["minimum"] = r.min
		}
		if r.max != unbounded {
			number["maximum"] = r.max
		}
	}
	switch {
	case p.allowsInfinity():
		return []any{number, textMatching(`^[-+]?\.?[iI]nf$`)}
	case p.Kind == Number || p.Kind == Integer:
		return []any{number}
	}
	return []any{number, textMatching(`^[-+]?[0-9.]+([eE][-+]?[0-9]+)? ?[a-zA-Zµμ]`)}
}

func textMatching(pattern string) map[string]any {
	return map[string]any{"type": "string", "pattern": pattern}
}
