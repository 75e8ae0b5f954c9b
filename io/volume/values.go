package volume

import (
	"maps"
	"reflect"
	"slices"
)

// Values holds the options that were given, by name. Each is a string, a bool,
// a float64 or a [Shape]; an int may be set in place of a float64. One that was
// not given reads as the zero value.
type Values map[string]any

// Text returns a text, or the path of a file.
func (v Values) Text(name string) string { return valueOf[string](v, name) }

// Bool returns a truth value.
func (v Values) Bool(name string) bool { return valueOf[bool](v, name) }

// Float returns a number.
func (v Values) Float(name string) float64 { return valueOf[float64](v, name) }

// Int returns a whole number.
func (v Values) Int(name string) int { return int(v.Float(name)) }

// Shape returns a whole number for each axis.
func (v Values) Shape(name string) Shape { return valueOf[Shape](v, name) }

func valueOf[T any](v Values, name string) T {
	value, _ := v[name].(T)
	return value
}

// Values returns the format's options that are set, whether or not they have a field.
func (o ReadOptions) Values() Values { return o.others.merge(o.fields()) }

// With returns o with more options set. One that has a field is set there.
func (o ReadOptions) With(v Values) ReadOptions {
	o.others = o.others.set(o.fields(), v)
	return o
}

// Values returns the options that are set, whether or not they have a field.
func (o WriteOptions) Values() Values { return o.others.merge(o.fields()) }

// With is like [ReadOptions.With].
func (o WriteOptions) With(v Values) WriteOptions {
	o.others = o.others.set(o.fields(), v)
	return o
}

// fields points to the options that have a field. The lists are closed: they
// serve programs and formats that are older than declared options.
type fields map[string]any

func (o *ReadOptions) fields() fields {
	return fields{
		"inline_byte": &o.InlineByte, "crossline_byte": &o.CrosslineByte, "inline_width": &o.InlineWidth,
		"crossline_width": &o.CrosslineWidth, "sample_format": &o.SampleFormat, "sample_count": &o.SampleCount,
		"byte_order": &o.ByteOrder, "duplicates": &o.Duplicates, "salvage": &o.Salvage, "variable": &o.Variable,
	}
}

func (o *WriteOptions) fields() fields {
	return fields{
		"sample_format": &o.SampleFormat, "scale": &o.Scale, "byte_order": &o.ByteOrder,
		"fill_holes": &o.FillHoles, "compression": &o.Compression, "chunks": &o.Chunks,
	}
}

// others lists the options that have no field, in order of name. Unlike a map,
// it compares and prints by value, and copies share nothing that can change.
type others struct {
	name  string
	value any
	rest  any // an others, or nil at the end
}

// merge returns the options in l and the fields that are set.
func (l others) merge(f fields) Values {
	v := Values{}
	for ; l.rest != nil; l = l.rest.(others) {
		v[l.name] = l.value
	}
	for name, pointer := range f {
		if field := reflect.ValueOf(pointer).Elem(); !field.IsZero() {
			v[name] = plain(field.Interface())
		}
	}
	return v
}

// set stores each of v in its field, or else in the list that it returns.
func (l others) set(f fields, v Values) (list others) {
	left := l.merge(nil)
	for name, value := range v {
		if left[name] = plain(value); store(f[name], left[name]) || value == false {
			delete(left, name)
		}
	}
	for _, name := range slices.Backward(slices.Sorted(maps.Keys(left))) {
		list = others{name, left[name], list}
	}
	return list
}

// store sets a field, and reports whether there is one that can hold the value.
func store(field, value any) bool {
	if whole, ok := field.(*int); ok {
		if v, ok := value.(float64); ok && v == float64(int(v)) {
			*whole = int(v)
			return true
		}
	}
	if field == nil || reflect.TypeOf(field).Elem() != reflect.TypeOf(value) {
		return false
	}
	reflect.ValueOf(field).Elem().Set(reflect.ValueOf(value))
	return true
}

func plain(value any) any {
	if whole, ok := value.(int); ok {
		return float64(whole)
	}
	return value
}
