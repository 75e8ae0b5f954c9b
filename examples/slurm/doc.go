// Package slurm tests pipe on a real Slurm cluster of three nodes, which it
// starts on this machine with examples/tools/slurm-local.
//
// The tests are behind the build tag slurm. They need root, Debian's slurmctld,
// slurmd, slurm-client and munge, leave to mount a tmpfs, and 3 GB of temporary disk.
// SLURM_LOCAL_PORT
// moves the cluster's ports.
package slurm
