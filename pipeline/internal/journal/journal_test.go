package journal

import (
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/seispipe/pipe/pipeline/internal/store"
)

// example returns what testdata/journal.v1 holds.
func example() (*Journal, []int64) {
	return &Journal{
		Recipe: Recipe{{"the build of pipe", "0123456789abcdef"}, {"a parameter of normalize", `{"method":"zscore"}`}},
		Traces: 200,
		Done:   Region{{Min: [3]int{0, 0, 0}, Max: [3]int{4, 20, 1}}, {Min: [3]int{4, 0, 0}, Max: [3]int{6, 10, 1}}},
		Edges:  store.Edges{Bytes: 48, CRC32: 7},
	}, []int64{10, -1, 1 << 62}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestVersion1AndTodaysJournalsRead(t *testing.T) {
	want, numbers := example()
	dir := t.TempDir()
	check(t, Write(dir, "v1", want, numbers))
	for _, dir := range []string{"testdata", dir} {
		tally := make([]int64, len(numbers))
		got, err := Read(dir, "v1", tally)
		if err != nil || !reflect.DeepEqual(got, want) || !slices.Equal(tally, numbers) {
			t.Errorf("%s: got %+v, %v, %v", dir, got, tally, err)
		}
	}
}

func TestAnyTearOrFlippedBitIsDamage(t *testing.T) {
	whole, err := os.ReadFile("testdata/journal.v1")
	check(t, err)
	dir := t.TempDir()
	for n := range whole {
		flipped := slices.Clone(whole)
		flipped[n] ^= 1
		for _, data := range [][]byte{whole[:n], flipped, slices.Concat(whole[:n], make([]byte, len(whole)))} {
			check(t, os.WriteFile(filepath.Join(dir, "journal.x"), data, 0o666))
			if _, err := Read(dir, "x", nil); !errors.Is(err, ErrDamaged) {
				t.Fatalf("%q gave %v", data, err)
			}
		}
	}
}

func TestAFailedReadIsNotDamage(t *testing.T) {
	dir := t.TempDir()
	check(t, os.Mkdir(filepath.Join(dir, "journal.x"), 0o777)) // opens, but cannot be read
	if _, err := Read(dir, "x", nil); err == nil || errors.Is(err, ErrDamaged) {
		t.Errorf("got %v", err)
	}
}

func TestShareCountsEachTraceOnce(t *testing.T) {
	dir := t.TempDir()
	if _, begun := Share(dir); begun {
		t.Error("an empty folder has begun")
	}
	j, _ := example()
	check(t, errors.Join(Write(dir, "a", j, nil), Write(dir, "b", j, nil), Write(dir, "c", j, nil), Remove(dir, "c")))
	writers, err := Writers(dir)
	if share, _ := Share(dir); share != 0.5 || err != nil || !slices.Equal(writers, []string{"a", "b"}) {
		t.Errorf("share %v of writers %v, %v", share, writers, err)
	}
}

func TestRecipeSaysWhatChanged(t *testing.T) {
	was := Recipe{{"a", "1"}, {"b", "2"}}
	for _, c := range []struct {
		now  Recipe
		want string
	}{
		{Recipe{{"a", "1"}, {"b", "2"}}, ""},
		{Recipe{{"a", "1"}, {"b", "3"}}, "b changed (was 2; now 3)"},
		{Recipe{{"a", "1"}, {"c", "2"}}, "the stages"},
		{Recipe{{"a", "1"}}, "the stages"},
	} {
		got, same := c.now.Change(was), c.want == ""
		if !strings.HasPrefix(got, c.want) || (got == "") != same || (c.now.ID() == was.ID()) != same {
			t.Errorf("%v: got %q, with ID %s against %s", c.now, got, c.now.ID(), was.ID())
		}
	}
}
