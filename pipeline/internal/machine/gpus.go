package machine

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

// GPUs returns the devices of the job's allocation, as CUDA_VISIBLE_DEVICES names them.
// Slurm sets that variable. Without it, they are all those of the machine.
func GPUs() (devices []string) {
	listed, set := os.LookupEnv("CUDA_VISIBLE_DEVICES")
	if !set {
		files, _ := filepath.Glob("/dev/nvidia[0-9]*") // the pattern is sound
		for n := range files {
			devices = append(devices, strconv.Itoa(n))
		}
		return devices
	}
	for device := range strings.SplitSeq(listed, ",") {
		if device = strings.TrimSpace(device); device == "" || device == "-1" || device == "NoDevFiles" {
			break // as CUDA does
		}
		devices = append(devices, device)
	}
	return devices
}
