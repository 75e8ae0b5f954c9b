package pointwise

import "github.com/seispipe/pipe/stages"

func mute() stages.Operator {
	return stages.Operator{
		Name:    "mute",
		Family:  family,
		Summary: "Restore a mute that filters have filled",
		Doc: "Gives zero wherever `like` lies in its trace's leading or trailing run of exact zeros, and so " +
			"throughout its dead traces. Zeros in the middle of a trace are not a mute.",
		Needs: "whole trace",
		Grid:  stages.SameGrid,
		Params: []stages.Param{
			{Name: "like", Doc: "the earlier result whose mute to copy", Kind: stages.Result, Required: true},
		},
		Build: func(s *stages.Stage, _ *stages.Args) error {
			s.Add(stages.Step{Key: "mute", Trace: true, Run: runMute}, stages.Input, stages.Input+1)
			return nil
		},
	}
}

func runMute(c *stages.Call) error {
	for j := range c.Out[0].Rows {
		dst, src, like := c.Out[0].Row(j), c.In[0][0].Row(j), c.In[1][0].Row(j)
		start, end := 0, len(like)
		for start < end && like[start] == 0 {
			start++
		}
		for start < end && like[end-1] == 0 {
			end--
		}
		clear(dst[:start])
		copy(dst[start:end], src[start:end])
		clear(dst[end:])
	}
	return nil
}
