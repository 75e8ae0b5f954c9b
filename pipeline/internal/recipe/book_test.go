package recipe

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/seispipe/pipe/io/volume"
	"github.com/seispipe/pipe/pipeline/internal/journal"
	"github.com/seispipe/pipe/stages"
	"github.com/seispipe/pipe/workflows"
)

func TestARecipeSurvivesItsJournal(t *testing.T) {
	dir := t.TempDir()
	recipe := new(Book).Recipe(&workflows.Node{Stage: &stages.Stage{}, Files: []string{"caf\xe9.sgy"}})
	if err := journal.Write(dir, "local", &journal.Journal{Recipe: recipe}, nil); err != nil {
		t.Fatal(err)
	}
	if j, err := journal.Read(dir, "local", nil); err != nil || recipe.Change(j.Recipe) != "" {
		t.Errorf("%q came back as %+v (%v)", recipe, j, err)
	}
}

func TestAFileThatAppearsIsAChange(t *testing.T) {
	path := filepath.Join(t.TempDir(), "optional.txt")
	var book Book
	if err := book.StampInputs(&workflows.Graph{Nodes: []*workflows.Node{{Files: []string{path}}}}); err != nil || book.CheckAll() != nil {
		t.Fatalf("a missing file gives %v, and then %v", err, book.CheckAll())
	}
	if err := os.WriteFile(path, nil, 0o666); err != nil {
		t.Fatal(err)
	}
	if err := book.CheckFiles(); !errors.As(err, new(*volume.DataError)) {
		t.Errorf("got %v", err)
	}
}
