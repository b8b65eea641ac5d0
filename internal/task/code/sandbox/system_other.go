//go:build !linux && !darwin

package sandbox

import "errors"

func setLimits(int) error { return nil }

func measure(int) (usage, error) { return usage{}, errors.ErrUnsupported }
