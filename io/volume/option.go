package volume

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
)

// Options declares what a format takes besides a path and the overrides of the
// sample axis. The parameters of read and write, their help, schema and flags,
// and the refusal of any other option all follow from it.
type Options struct {
	Read, Write []Option
	// CheckRead and CheckWrite, if set, refuse what no one declaration can, such
	// as two options that conflict. They touch no file.
	CheckRead  func(ReadOptions) error
	CheckWrite func(WriteOptions) error
	// Noun stands for a volume of the format in messages, as "a Zarr store"
	// does. It defaults to the format's name.
	Noun string
}

// An Option is one choice in how a format is read or written. It may always be
// left out, so its Doc says what happens then.
type Option struct {
	Name string // as in a workflow, such as "byte_order"
	Doc  string // one line
	Type OptionType
	// Choices, if set, are the only texts or numbers allowed. For a FileOption
	// they are words that may stand in place of a path.
	Choices []string
	// Min and Max bound a number, unless both are zero. Max may be infinite,
	// and then AboveMin excludes Min itself.
	Min, Max float64
	AboveMin bool
}

// An OptionType is the type of an option's value.
type OptionType int

// The types of option.
const (
	TextOption    OptionType = iota
	BoolOption               // false is the same as leaving it out
	IntegerOption            //
	NumberOption             //
	ShapeOption              // a whole number for each axis
	FileOption               // the path of a file that the format reads; editing the file makes results stale
)

// CheckRead returns an error if o breaks what [Format.Options] declares.
func (f Format) CheckRead(o ReadOptions) error {
	if f.Options == nil {
		return f.check(nil, o.others.merge(nil))
	}
	if err := f.check(f.Options.Read, o.Values()); err != nil || f.Options.CheckRead == nil {
		return err
	}
	return f.Options.CheckRead(o)
}

// CheckWrite returns an error if o breaks what [Format.Options] declares.
func (f Format) CheckWrite(o WriteOptions) error {
	if f.Options == nil {
		return f.check(nil, o.others.merge(nil))
	}
	if err := f.check(f.Options.Write, o.Values()); err != nil || f.Options.CheckWrite == nil {
		return err
	}
	return f.Options.CheckWrite(o)
}

func (f Format) check(declared []Option, given Values) error {
	// These ask for what a format without the option does anyway.
	harmless := Values{"duplicates": "error", "scale": 1.0, "compression": "none"}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		if n := slices.IndexFunc(declared, func(o Option) bool { return o.Name == name }); n >= 0 {
			if err := declared[n].Check(given[name]); err != nil {
				return fmt.Errorf("%s %w", name, err)
			}
		} else if given[name] != harmless[name] {
			return fmt.Errorf("the option %s does not apply to %s: remove it", name, f.noun())
		}
	}
	return nil
}

func (f Format) noun() string {
	if f.Options == nil {
		return f.Name
	}
	return cmp.Or(f.Options.Noun, f.Name)
}

// Check returns an error if the option does not take value, which is in the
// form of [Values]. The message follows the option's name.
func (o Option) Check(value any) error {
	var want string
	switch text, isText := value.(string); o.Type {
	case BoolOption:
		if _, ok := value.(bool); !ok {
			want = "true or false"
		}
	case IntegerOption, NumberOption:
		want = o.wantNumber(value)
	case ShapeOption:
		shape, ok := value.(Shape)
		if !ok {
			want = "three whole numbers"
		}
		for _, n := range shape {
			want = cmp.Or(want, o.wantNumber(float64(n)))
		}
	default:
		if !isText {
			want = "text"
		} else if value = strconv.Quote(text); o.Type == TextOption {
			want = o.wantChoice(text)
		}
	}
	if want == "" {
		return nil
	}
	return fmt.Errorf("must be %s, not %s", want, spell(value))
}

// wantNumber says what value should have been, or nothing if it will do.
func (o Option) wantNumber(value any) string {
	v, ok := value.(float64)
	switch {
	case !ok || math.IsNaN(v) || math.IsInf(v, 0):
		return "a finite number"
	case o.Type != NumberOption && v != math.Trunc(v):
		return "a whole number"
	case o.AboveMin && v <= o.Min:
		return "above " + spell(o.Min)
	case math.IsInf(o.Max, 1) && v < o.Min:
		return "at least " + spell(o.Min)
	case (o.Min != 0 || o.Max != 0) && (v < o.Min || v > o.Max):
		return "from " + spell(o.Min) + " to " + spell(o.Max)
	}
	return o.wantChoice(spell(v))
}

func (o Option) wantChoice(text string) string {
	last := len(o.Choices) - 1
	if last < 0 || slices.Contains(o.Choices, text) {
		return ""
	}
	return strings.TrimPrefix(strings.Join(o.Choices[:last], ", ")+" or "+o.Choices[last], " or ")
}

func spell(value any) string {
	if v, ok := value.(float64); ok {
		return fmt.Sprintf("%.10g", v)
	}
	return fmt.Sprint(value)
}
