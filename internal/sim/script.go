package sim

import "github.com/astray-eval/astray/internal/transcript"

// Script is the setting in which a script plays, and nothing else.
const Script transcript.Setting = "script"
