package formula

import (
	"errors"
	"fmt"
	"strings"

	"github.com/seispipe/pipe/io/segy"
	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/stages"
)

// parseWords parses an expression whose variables are words of a trace header.
func parseWords(text string, in scope) (formula, error) {
	f, err := parse(text, in)
	if err != nil {
		return f, err
	}
	if asksPresence(f.root) {
		return f, errors.New("present and coalesce are for volumes and maps; a header has all its words")
	}
	for _, name := range f.names {
		if err := checkWord(name); err != nil {
			return f, err
		}
	}
	return f, nil
}

// overWords returns the formula as a function of the values of its names, for one goroutine.
func (f formula) overWords() func(words []float64) float64 {
	g, names := newGraph(), map[string]*value{}
	for n, name := range f.names {
		names[name] = g.leaf(word, n)
	}
	p := schedule(g.lower(f.root, names), volume.Geometry{})
	b := &bank{memory: make([]float64, p.registers), stride: 1, length: 1}
	p.execute(p.once, b, nil, 0)
	return func(words []float64) float64 {
		b.words = words
		p.execute(p.eachRow, b, nil, 0)
		return b.memory[p.result]
	}
}

func checkWord(name string) error {
	if _, ok := segy.LookupWord(name); ok {
		return nil
	}
	var names []string
	for _, w := range segy.Words() {
		names = append(names, w.Name)
	}
	if nearest := stages.Nearest(name, names); nearest != "" && len(name) > 2 {
		return fmt.Errorf("unknown header word %q; did you mean %q?", name, nearest)
	}
	return fmt.Errorf("unknown header word %q; `pipe ops headers` lists them, and i4_181 or i2_71 reaches any bytes up to 240", name)
}

func listWords() string {
	var list []string
	for _, w := range segy.Words() {
		if w.Alias == w.Name {
			list = append(list, fmt.Sprintf("`%s` (%d)", w.Name, w.Byte))
		} else {
			list = append(list, fmt.Sprintf("`%s` (%d, `%s`)", w.Name, w.Byte, w.Alias))
		}
	}
	return strings.Join(list, ", ")
}
