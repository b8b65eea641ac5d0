package main

import (
	"context"
	"slices"

	"github.com/spf13/cobra"

	"github.com/astray-eval/astray/internal/run"
	"github.com/astray-eval/astray/internal/run/cluster"
	"github.com/astray-eval/astray/internal/store"
	"github.com/astray-eval/astray/internal/ui/progress"
)

func dialCluster(cmd *cobra.Command, address string) (*cluster.Cluster, error) {
	return cluster.Dial(cmd.Context(), address, func(text string) { notef(cmd, "%s", text) })
}

// runOnCluster is the rest of a run with --temporal.
func (o *runOptions) runOnCluster(cmd *cobra.Command, engine *run.Local, meter *progress.Meter) error {
	if !cmd.Flags().Changed("concurrency") {
		o.concurrency = cluster.DefaultConcurrency
	}
	c, err := dialCluster(cmd, o.temporal)
	if err != nil {
		return err
	}
	defer c.Close()
	ctx, end := context.WithCancel(cmd.Context())
	defer end()
	remote := c.NewRun(ctx, engine)
	if err := remote.DescribeRemote(ctx, slices.Concat([]string{o.design.UserModel}, o.design.JudgeModels, o.design.Models)...); err != nil {
		return err
	}
	plan, err := remote.Planner().Plan(ctx, o.design)
	if err != nil {
		return err
	}
	return o.play(cmd, plan, meter, remote.Play)
}

// checkUncollected tells a local run of paid work that it will not see. No budget
// could count that, so one is refused.
func checkUncollected(cmd *cobra.Command, st *store.Store, plan *run.Plan, models *run.Models) error {
	n, err := cluster.Uncollected(cmd.Context(), st, plan.Name)
	if n > 0 && models.Budget != nil {
		return badInputf("--budget cannot count the %d conversations of this run that are still on Temporal; "+
			"collect them with --temporal", n)
	}
	if n > 0 {
		notef(cmd, "warning: %d conversations of this run are still on Temporal; without --temporal they are paid for again", n)
	}
	return err
}
