package workflows

import (
	"encoding/json"
	"slices"

	"github.com/seispipe/pipe/stages"
)

type object = map[string]any

// Schema returns a JSON Schema of the workflows that use a registry, for editors.
func Schema(r stages.Registry) ([]byte, error) {
	from := object{"type": "string", "description": "The earlier result to read, in place of the stage before."}
	when := object{"type": []string{"string", "boolean"}, "description": "An expression over params. If it is false, this is skipped."}
	list := object{"$ref": "#/definitions/stages"}

	keys := object{"as": object{"type": "string", "description": "A name for the result."}, "from": from, "when": when}
	var oneOperator []any
	bare := []string{}
	for _, op := range r.List() {
		if keys[op.Name] == nil {
			oneOperator = append(oneOperator, object{"required": []string{op.Name}})
			if !slices.ContainsFunc(op.Params, func(p stages.Param) bool { return p.Required }) {
				bare = append(bare, op.Name)
			}
		}
		keys[op.Name] = op.Schema()
	}
	stage := closed(keys)
	stage["oneOf"] = oneOperator
	loop := closed(object{
		"for":     object{"type": "object", "minProperties": 1, "description": "Names and their lists. The stages run for each combination."},
		"stages":  list,
		"combine": object{"type": "string", "description": "What the loop gives of its rounds, as the operator of this name does."},
		"as":      keys["as"],
		"from":    from,
		"when":    when,
	}, "for", "stages")

	top := closed(object{
		"version": object{"const": 1},
		"params":  object{"type": []string{"object", "null"}, "description": "Values that --set can override. One with no default is required."},
		"resources": closed(object{
			"memory":        object{"type": "string", "description": "The budget for the whole run, such as 2GiB."},
			"worker_memory": object{"type": "string", "description": "The budget for one worker."},
			"workers":       object{"anyOf": []any{object{"type": "integer", "minimum": 1}, object{"type": "string"}}, "description": "The most workers to use."},
		}),
		"stages": list,
	}, "stages")
	top["$schema"], top["title"] = "http://json-schema.org/draft-07/schema#", "pipe workflow"
	top["patternProperties"] = object{"^x-": object{"description": "Ignored: a place for anchors."}}
	top["definitions"] = object{"stages": object{
		"type":     "array",
		"minItems": 1,
		"items":    object{"anyOf": []any{object{"enum": bare}, stage, loop, list}},
	}}
	text, err := json.MarshalIndent(top, "", "  ")
	return append(text, '\n'), err
}

// closed returns the schema of a mapping that has no other keys.
func closed(properties object, required ...string) object {
	schema := object{"type": "object", "properties": properties, "additionalProperties": false}
	if len(required) > 0 {
		schema["required"] = required
	}
	return schema
}
