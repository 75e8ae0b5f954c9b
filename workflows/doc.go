// Package workflows turns a workflow file into a checked graph of stages.
//
// [Load] reads the YAML, puts in the params, unrolls the loops and checks all
// that needs no data. [Workflow.Open] opens the inputs, loads the operators'
// files, and builds each stage once, on the geometry that reaches it. Both
// report every fault that they find, as [Errors], each with its place in the file.
package workflows
