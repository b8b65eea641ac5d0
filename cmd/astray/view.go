package main

import (
	"errors"
	"fmt"
	"net"
	"os"
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/astray-eval/astray/internal/store"
	"github.com/astray-eval/astray/internal/ui/viewer"
)

func init() { commands = append(commands, newViewCommand) }

const defaultViewAddress = "127.0.0.1:8410"

// viewMemory is the heap at which garbage is collected early. The viewer stays
// open for hours, often beside a local model.
const viewMemory = 160 << 20

func newViewCommand(g *globals) *cobra.Command {
	var address string
	cmd := &cobra.Command{
		Use:   "view",
		Short: "Browse the figures, and the conversations behind them",
		Long: `View serves the store as a web app, and prints its address. It only reads, loads
nothing from the network, and follows a run that is still being played.`,
		Example: `  astray view
  astray view --store results.db --listen 127.0.0.1:9000`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			err := g.read(cmd, func(*store.Store) error { return nil })
			if errors.Is(err, store.ErrNotFound) {
				notef(cmd, "There is no run in %s yet; the page will fill when one begins.", g.store)
			} else if err != nil {
				return err
			}
			ln, err := net.Listen("tcp", address)
			if err != nil && address == defaultViewAddress { // another store is being viewed
				ln, err = net.Listen("tcp", "127.0.0.1:0")
			}
			if err != nil {
				return badInputf("--listen: %w", err)
			}
			defer ln.Close()
			at := *ln.Addr().(*net.TCPAddr)
			if !at.IP.IsLoopback() {
				notef(cmd, "warning: the viewer has no password, so anyone who can reach %s can read every conversation", &at)
			}
			if at.IP.IsUnspecified() {
				at.IP = net.IPv4(127, 0, 0, 1)
			}
			notef(cmd, "Showing %s until Ctrl-C, at:", g.store)
			if _, err := fmt.Fprintf(cmd.OutOrStdout(), "http://%s/\n", &at); err != nil {
				return err
			}
			if os.Getenv("GOMEMLIMIT") == "" {
				debug.SetMemoryLimit(viewMemory)
			}
			host, _, _ := net.SplitHostPort(address)
			return viewer.New(g.store, host).Serve(cmd.Context(), ln)
		},
	}
	cmd.Flags().StringVar(&address, "listen", defaultViewAddress, "the `address` to listen on")
	return cmd
}
