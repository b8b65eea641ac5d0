package data

import (
	"fmt"
	"testing"
)

func TestAGroupStaysOnOneSide(t *testing.T) {
	heldOut := 0
	for i := range 1000 {
		group := fmt.Sprint("group-", i)
		if Train.Holds(group, "a") != Train.Holds(group, "b") || Train.Holds(group, "a") == HeldOut.Holds(group, "a") || !All.Holds(group, "a") {
			t.Fatalf("%s is on both sides, or neither", group)
		}
		if HeldOut.Holds(group, "a") {
			heldOut++
		}
	}
	if heldOut < 170 || heldOut > 230 {
		t.Errorf("%d of 1000 groups are held out", heldOut)
	}
}
