package cluster

import (
	"log/slog"
	"strings"
	"testing"
	"time"

	"github.com/seispipe/pipe/pipeline/internal/slurm"
)

func TestRequestsSuitTheSite(t *testing.T) {
	node := func(memory, factor int64) slurm.Partition {
		return slurm.Partition{Names: []string{"main"}, Memory: memory * mebibyte, MaxTime: 5 * time.Minute, VSizeFactor: factor}
	}
	for name, c := range map[string]struct {
		site site
		want string
	}{
		"ordinary":                    {site{Partition: node(8000, 0)}, "--cpus-per-task=2 --mem=356M --time=5"},
		"RealMemory unset":            {site{Partition: node(0, 0)}, "--cpus-per-task=2 --time=5"},
		"the user's memory":           {site{slurm.Request{Memory: "--mem-per-cpu=1G"}, node(8000, 0)}, "--cpus-per-task=2 --time=5"},
		"the user's CPUs":             {site{slurm.Request{CPUsPerGPU: "4"}, node(8000, 0)}, "--mem=356M --time=5"},
		"VSizeFactor":                 {site{Partition: node(8000, 200)}, "--cpus-per-task=2 --mem=1586M --time=5"},
		"VSizeFactor on a small node": {site{Partition: node(1000, 110)}, "choose a partition with more memory"},
	} {
		step := Step{CPUs: 2}
		err := c.site.size(&step, 100*mebibyte, 1)
		if got := strings.Join(c.site.requests(step), " "); err == nil && got != c.want || err != nil && !strings.HasSuffix(err.Error(), c.want) {
			t.Errorf("%s: got %s, %v", name, got, err)
		}
	}
}

func TestATimeThatCannotBeHadIsRefused(t *testing.T) {
	for asked, refused := range map[slurm.Request]bool{
		{}: false, {Time: "1:00:00"}: false, {Time: "60:01"}: true, {Time: "0"}: true,
		{Time: "90", LeastTime: "30"}: false, {Time: "90", QOS: "long"}: false,
	} {
		if err := (site{asked, slurm.Partition{LongestTime: time.Hour}}).checkTime(slog.New(slog.DiscardHandler)); (err != nil) != refused {
			t.Errorf("%+v: got %v", asked, err)
		}
	}
}

func TestWhyTasksWaitIsSaidOnce(t *testing.T) {
	st := &Status{State: Waiting, Steps: []StepStatus{
		{Name: "pass1", Tasks: []TaskStatus{{State: Waiting, Why: "PartitionTimeLimit"}, {State: Waiting, Why: "PartitionTimeLimit"}}},
		{Name: "finish", Tasks: []TaskStatus{{State: Waiting, Why: "Dependency"}}},
	}}
	var logged strings.Builder
	log, told := slog.New(slog.NewTextHandler(&logged, nil)), map[string]bool{}
	st.logWaits(log, told)
	st.logWaits(log, told)
	for _, text := range []string{st.String(), logged.String()} {
		if strings.Count(text, "more time than the partition allows (PartitionTimeLimit); if that") != 1 {
			t.Error(text)
		}
	}
}
