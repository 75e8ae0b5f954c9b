package value

import (
	"errors"
	"fmt"
	"math"
	"reflect"
	"strings"

	"github.com/expr-lang/expr"
	"github.com/expr-lang/expr/file"

	"github.com/seispipe/pipe/stages"
)

// evaluate runs an expression over the scope.
func (s Scope) evaluate(work *Work, source string) (any, error) {
	if IsName(source) && (s[source] != nil || Read(source) == source && source != "nil") {
		return s.lookup(source) // which keeps its spelling, and may be a keyword such as `in`
	}
	env := map[string]any{}
	for _, word := range Words(source) {
		if _, faulty := s[word].(Faulty); faulty {
			return nil, ErrFaulty
		}
		if v, ok := s[word]; ok {
			env[word] = transform(v, operand)
		}
	}
	program, err := expr.Compile(liftQuantities(source, env), append(s.fileFunctions(), expr.Env(env),
		expr.Function(chargeName, work.charge), expr.Patch(work),
		expr.Function(applyName, apply), expr.Patch(unitPatcher{}),
		expr.DisableBuiltin("now"))...) // a workflow must mean the same when it is resumed
	if err != nil {
		return nil, s.explain(source, err)
	}
	result, err := expr.Run(program, env)
	if err == nil {
		_, err = work.charge(result, "")
	}
	if err != nil {
		return nil, s.explain(source, err)
	}
	v, err := fromResult(result)
	if err != nil {
		return nil, s.explain(source, err)
	}
	return v, nil
}

func (s Scope) explain(source string, err error) error {
	message := err.Error()
	if located, ok := errors.AsType[*file.Error](err); ok {
		message = located.Message
	}
	if name, ok := strings.CutPrefix(message, "unknown name "); ok {
		if strings.Contains(source, name+"(") {
			message = "there is no function " + name
		} else if _, err := s.lookup(name); err != nil {
			return err
		}
	}
	return fmt.Errorf("cannot evaluate `%s`: %s", source, message)
}

// operand returns a number as an expression sees it. Whole ones are ints, so
// that they can index, count and be divided with a remainder. Frequencies are
// in Hz and times in ms, so that `window > 20` means one thing.
func operand(n Number) any {
	switch {
	case n.Unit != "":
		for _, unit := range []string{"Hz", "ms"} {
			if v, ok := n.In(unit); ok {
				return stages.Quantity{Value: v, Unit: unit}
			}
		}
		return n.Quantity
	case n.Value == math.Trunc(n.Value) && math.Abs(n.Value) < 1<<31:
		return int(n.Value)
	}
	return n.Value
}

// liftQuantities replaces each literal such as 20Hz, which expr-lang cannot
// read, with a variable that it adds to env.
func liftQuantities(source string, env map[string]any) string {
	var b strings.Builder
	done, word := 0, 0 // the ends of what is copied and of the last word seen
	for at := range outsideQuotes(source) {
		if at < word {
			continue
		}
		if word = at + len(leadingName(source[at:])); word > at || source[at] < '0' || source[at] > '9' {
			continue
		}
		number, _, _ := strings.Cut(source[at:at+prefixLength(source[at:], "0123456789.")], "..")
		end := at + len(number)
		end += prefixLength(source[end:], " ")
		end += len(leadingName(source[end:]))
		word = at + len(number)
		if q, ok := stages.ParseQuantity(source[at:end]); ok && q.Unit != "" {
			name := fmt.Sprintf("_quantity%d", at)
			env[name] = operand(Number{Quantity: q})
			b.WriteString(source[done:at] + name)
			done, word = end, end
		}
	}
	return b.String() + source[done:]
}

func prefixLength(text, set string) int { return len(text) - len(strings.TrimLeft(text, set)) }

// fromResult turns what an expression returned into a value.
func fromResult(result any) (any, error) {
	if q, ok := quantityOf(result); ok {
		if math.IsNaN(q.Value) {
			return nil, errors.New("the result is not a number")
		}
		return Number{Quantity: q}, nil
	}
	switch r := reflect.ValueOf(result); r.Kind() {
	case reflect.Invalid, reflect.Bool:
		return result, nil
	case reflect.String:
		if r.Len() > MaxText {
			return nil, errTooLong
		}
		return r.String(), nil
	case reflect.Slice:
		list := make([]any, r.Len())
		for n := range list {
			var err error
			if list[n], err = fromResult(r.Index(n).Interface()); err != nil {
				return nil, err
			}
		}
		return list, nil
	case reflect.Map:
		mapping := map[string]any{}
		for key, item := range r.Seq2() {
			v, err := fromResult(item.Interface())
			if err != nil {
				return nil, err
			}
			mapping[fmt.Sprint(key)] = v
		}
		return mapping, nil
	}
	return nil, fmt.Errorf("a workflow has no use for a %T", result)
}

func quantityOf(v any) (stages.Quantity, bool) {
	switch v := v.(type) {
	case stages.Quantity:
		return v, true
	case int:
		return stages.Quantity{Value: float64(v)}, true
	case float64:
		return stages.Quantity{Value: v}, true
	}
	return stages.Quantity{}, false
}
