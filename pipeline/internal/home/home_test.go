package home

import (
	"os"
	"strings"
	"testing"
)

func TestCleanNamesAHolderOnce(t *testing.T) {
	t.Chdir(t.TempDir())
	_, hold, err := Layout{}.Take(t.Context(), []string{"a.sgy", "b.sgy"}, SoleWriter, nil)
	if err == nil {
		err = os.Mkdir(Of("c.sgy").Dir, 0o777)
	}
	if err != nil {
		t.Fatal(err)
	}
	removed, err := Layout{}.Clean(t.Context(), []string{"a.sgy", "b.sgy", "c.sgy"}, nil)
	if len(removed) != 1 || err == nil || strings.Count(err.Error(), "held by") != 1 {
		t.Errorf("removed %v: %v", removed, err)
	}
	if err := hold.Release(); err != nil {
		t.Error(err)
	}
}
