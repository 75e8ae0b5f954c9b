package formula

import (
	"maps"
	"slices"
	"unicode"

	"github.com/seispipe/pipe/kernels"
)

// A function is an operator or function of the language. One with no definition
// is a kernel, or else [graph.call] builds it.
type function struct {
	arity      int
	definition string // in the language itself, of a, b and c
}

func functions() map[string]function {
	return map[string]function{
		"+": {2, ""}, "-": {2, ""}, "*": {2, ""}, "/": {2, ""}, "**": {2, ""},
		"%": {2, "a - b*floor(a/b)"},

		"<": {2, ""}, "<=": {2, ""}, "==": {2, ""},
		">":  {2, "b < a"},
		">=": {2, "b <= a"},
		"!=": {2, "1 - (a == b)"},
		"&&": {2, "where(a, where(b, 1, 0), 0)"},
		"||": {2, "where(a, 1, where(b, 1, 0))"},

		"where": {3, ""}, "min": {2, ""}, "max": {2, ""}, "abs": {1, ""}, "floor": {1, ""}, "round": {1, ""},
		"ceil":  {1, "0 - floor(-a)"},
		"trunc": {1, "where(a < 0, ceil(a), floor(a))"},
		"sign":  {1, "where(a > 0, 1, where(a < 0, -1, a))"},
		"clip":  {3, "min(max(a, b), c)"},

		"present": {1, ""}, "coalesce": {2, ""},
		"_min": {1, ""}, "_max": {1, ""}, "mean": {1, ""}, "std": {1, ""}, "rms": {1, ""},

		"sqrt": {1, ""}, "exp": {1, ""}, "log": {1, ""},
		"pow":   {2, "a ** b"},
		"hypot": {2, "sqrt(a*a + b*b)"},
		"log10": {1, "log(a) / log(10)"},
		"log2":  {1, "log(a) / log(2)"},

		"sin": {1, ""}, "cos": {1, ""}, "atan2": {2, ""},
		"tan":     {1, "sin(a) / cos(a)"},
		"atan":    {1, "atan2(a, 1)"},
		"asin":    {1, "atan2(a, sqrt((1-a) * (1+a)))"},
		"acos":    {1, "atan2(sqrt((1-a) * (1+a)), a)"},
		"degrees": {1, "a * (180/pi)"},
		"radians": {1, "a * (pi/180)"},

		// Near zero the exponentials cancel, and the function is its argument.
		"sinh": {1, "where(abs(a) < 1e-5, a, (exp(a) - 1/exp(a)) / 2)"},
		"tanh": {1, "where(abs(a) < 1e-5, a, 1 - 2/(exp(2*a) + 1))"},
		"cosh": {1, "(exp(a) + 1/exp(a)) / 2"},
	}
}

// kernel returns the operation that computes the named function, or zero if none does.
func kernel(name string) kernels.Op {
	return map[string]kernels.Op{
		"abs": kernels.OpAbs, "sqrt": kernels.OpSqrt, "floor": kernels.OpFloor, "round": kernels.OpRound,
		"exp": kernels.OpExp, "log": kernels.OpLog, "sin": kernels.OpSin, "cos": kernels.OpCos,
		"+": kernels.OpAdd, "-": kernels.OpSub, "*": kernels.OpMul, "/": kernels.OpDiv,
		"<": kernels.OpLess, "<=": kernels.OpLessEq, "==": kernels.OpEqual,
		"min": kernels.OpMin, "max": kernels.OpMax, "atan2": kernels.OpAtan2,
		"where": kernels.OpWhere,
	}[name]
}

// power defines a ** b for any exponent.
const power = `where(b == 0, 1, exp(b * log(abs(a))) *
	where(a < 0, where(b % 2 == 0, 1, where(b % 2 == 1, -1, 0/0)), 1))`

// snapped removes the rounding error from a value that should be whole, so that
// floor(log10(1000)) is 3.
const snapped = "where(abs(a - round(a)) < 1e-15 * abs(a), round(a), a)"

// functionNames returns the functions that are not operators, sorted.
func functionNames() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(functions())), func(name string) bool {
		return !unicode.IsLetter(rune(name[0]))
	})
}
