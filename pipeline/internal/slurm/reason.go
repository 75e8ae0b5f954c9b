package slurm

import "strings"

// Explain adds plain words to the reason for which a job pends. Stuck is set if
// waiting is unlikely to help.
func Explain(reason string) (text string, stuck bool) {
	for _, known := range []struct {
		start, words string
		stuck        bool
	}{
		{"Resources", "its nodes are busy", false},
		{"Priority", "other jobs come first", false},
		{"DependencyNeverSatisfied", "the step before it failed", true},
		{"Dependency", "it follows the step before", false},
		{"BeginTime", "it may not start yet", false},
		{"PartitionTimeLimit", "it asks for more time than the partition allows", true},
		{"PartitionConfig", "it asks for more than the partition allows", true},
		{"PartitionNodeLimit", "the partition has no nodes that it may use", true},
		{"PartitionDown", "the partition is down", true},
		{"PartitionInactive", "the partition starts no jobs", true},
		{"MaxMemPerLimit", "it asks for more memory than the partition allows", true},
		{"BadConstraints", "no node meets its constraints", true},
		{"JobHeld", "it is held until `scontrol release`", true},
		{"ReqNodeNotAvail", "its nodes are down or reserved", false},
	} {
		if strings.HasPrefix(reason, known.start) {
			return known.words + " (" + reason + ")", known.stuck
		}
	}
	if strings.Contains(reason, "PerJob") { // as in QOSMaxWallDurationPerJobLimit
		return "it asks for more than one job may have (" + reason + ")", true
	}
	return reason, false
}
