package index

import (
	"math/rand/v2"
	"testing"
)

func TestRowsInAFileComeBackInAnyOrder(t *testing.T) {
	const count = 30011
	rows, err := NewRows[int64](count, Limits{Memory: 1, Scratch: t.TempDir()})
	if err != nil {
		t.Fatal(err)
	}
	defer rows.Close()
	for n := range int64(count) {
		if err := rows.Append(new(7 * n)); err != nil {
			t.Fatal(err)
		}
	}
	if err := rows.Seal(); err != nil || rows.file == nil {
		t.Fatalf("the rows are not in a file: %v", err)
	}
	random := rand.New(rand.NewPCG(1, 2))
	for turn := range 500 {
		got := make([]int64, 1+random.IntN(2000))
		first := int64(count - len(got))
		if turn%10 > 0 {
			first = random.Int64N(first)
		}
		if err := rows.Get(got, first); err != nil {
			t.Fatal(err)
		}
		for n, row := range got {
			if at := first + int64(n); row != 7*at {
				t.Fatalf("row %d is %d", at, row)
			}
		}
	}
}
