package velocity

import (
	"errors"
	"slices"
	"strconv"
	"strings"
)

// A number remembers its line.
type number struct {
	value float64
	line  int
}

func (s *source) appendNumbers(list []number, words ...string) ([]number, error) {
	for _, word := range words {
		v, err := strconv.ParseFloat(word, 64)
		if err != nil || !startsAsNumber(word) {
			return nil, lineErrorf(s.number, "%.40q is not a number; mend or remove it", word)
		}
		list = append(list, number{v, s.number})
	}
	return list, nil
}

// readCards reads HANDVEL or VFUNC cards: a CDP, then pairs of time and velocity.
func readCards(s *source) (_ *table, err error) {
	t := &table{fixed: true}
	var card, pairs []number
	finish := func() (err error) {
		if card != nil && (len(pairs) == 0 || len(pairs)%2 != 0) {
			return lineErrorf(card[0].line, "CDP %g is followed by %d numbers; it needs pairs of a time and a velocity", card[0].value, len(pairs))
		}
		for n := 0; n < len(pairs) && err == nil; n += 2 {
			err = t.add(pairs[n].line, card[0].value, pairs[n].value, pairs[n+1].value)
		}
		pairs = pairs[:0]
		return err
	}
	for err == nil && s.next() {
		if word := cardLine.FindString(s.text); word != "" {
			rest := words(s.text[len(word):])
			if card == nil && len(rest) > 0 && !startsAsNumber(rest[0]) {
				continue // a title
			}
			if len(rest) < 1 || len(rest) > 2 {
				return nil, lineErrorf(s.number, "%s takes a CDP, and its picks go on the lines below", word)
			}
			if err = finish(); err == nil {
				card, err = s.appendNumbers(nil, rest[0])
			}
		} else if all := words(s.text); card != nil && slices.ContainsFunc(all, startsAsNumber) {
			pairs, err = s.appendNumbers(pairs, all...)
		}
	}
	if err != nil {
		return nil, err
	}
	return t, finish()
}

// readLists returns the lists that Seismic Unix's cdp=, tnmo= and vnmo= give.
func readLists(s *source) (_ map[string][][]number, err error) {
	lists, key := map[string][][]number{}, ""
	for s.next() {
		if !startsAsNumber(strings.TrimLeft(s.text, ", ")) && s.text != "" {
			key = "" // only numbers carry a list on to the next line
		}
		for _, word := range words(aroundEquals.ReplaceAllString(s.text, "= ")) {
			if name, isKey := strings.CutSuffix(strings.ToLower(word), "="); isKey {
				if key = ""; name == "cdp" || name == "tnmo" || name == "vnmo" {
					key, lists[name] = name, append(lists[name], nil)
				}
			} else if list := lists[key]; key != "" {
				if list[len(list)-1], err = s.appendNumbers(list[len(list)-1], word); err != nil {
					return nil, err
				}
			}
		}
		if list := lists[key]; key != "" && key != "cdp" && len(list[len(list)-1]) == 0 {
			return nil, lineErrorf(s.number, "%s= has no values", key)
		}
	}
	return lists, nil
}

// readParameters reads the form of Seismic Unix's sunmo.
func readParameters(s *source) (*table, error) {
	lists, err := readLists(s)
	if err != nil {
		return nil, err
	}
	t, cdps, times, speeds := &table{fixed: true}, slices.Concat(lists["cdp"]...), lists["tnmo"], lists["vnmo"]
	if slices.ContainsFunc(slices.Concat(times, speeds), func(list []number) bool { return len(list) == 0 }) {
		return nil, errors.New("a tnmo= or vnmo= has no values")
	}
	if times == nil && len(speeds) == 1 && len(speeds[0]) == 1 {
		times = [][]number{{{0, speeds[0][0].line}}}
	}
	if want := max(len(cdps), 1); len(times) != want || len(speeds) != want {
		line := s.number
		if len(cdps) > 0 {
			line = cdps[0].line
		}
		return nil, lineErrorf(line, "cdp= lists %d, but there are %d of tnmo= and %d of vnmo=; each CDP needs one of both", len(cdps), len(times), len(speeds))
	}
	for n := range times {
		if len(times[n]) != len(speeds[n]) {
			return nil, lineErrorf(speeds[n][0].line, "vnmo= has %d values, but its tnmo= has %d", len(speeds[n]), len(times[n]))
		}
		for k, time := range times[n] {
			line := time.line
			if speeds[n][k].value <= 0 {
				line = speeds[n][k].line
			}
			row := []float64{time.value, speeds[n][k].value}
			if len(cdps) > 0 {
				row = slices.Insert(row, 0, cdps[n].value)
			}
			if err := t.add(line, row...); err != nil {
				return nil, err
			}
		}
	}
	return t, nil
}
