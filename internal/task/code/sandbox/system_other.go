//go:build !linux && !darwin

package sandbox

import (
	"errors"
	"time"
)

func setLimits(int) error { return nil }

func machineTime() (time.Duration, int, error) { return 0, 0, errors.ErrUnsupported }

func measure(int) (usage, error) { return usage{}, errors.ErrUnsupported }
