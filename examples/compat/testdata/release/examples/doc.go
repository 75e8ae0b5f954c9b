// Package examples holds workflows to start from. Its tests run each one
// through the built program.
package examples
