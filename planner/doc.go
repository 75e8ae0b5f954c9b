// Package planner decides how a workflow runs within a memory budget.
//
// A [Planner] measures each stage on sample slices, fits a [Model] of memory and
// time to the measurements, fuses stages into passes where that fits and pays,
// and derives each pass's chunk from the worker budget. The result is a [Plan],
// which is plain data. The planner runs nothing itself: it is handed a [Prober].
//
// To plan or run a workflow file, use package pipeline, which supplies the
// prober and a [Config] for the machine.
package planner
