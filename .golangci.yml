version: "2"
linters:
  default: standard
  enable: [depguard, errorlint, misspell, nolintlint, unconvert, copyloopvar, usestdlibvars]
  settings:
    depguard:
      # Imports point one way: each folder names those that it may use.
      # docs/architecture.md has the picture.
      rules:
        chat-is-standard-library-only:
          files: ["**/chat/*.go", "!$test"]
          allow: [$gostd]
        remedies-see-only-messages:
          files: ["**/remedy/*.go", "!$test"]
          allow:
            - $gostd
            - github.com/astray-eval/astray/chat
            - github.com/astray-eval/astray/internal/text
            - github.com/clipperhouse/uax29
        text-and-sys:
          list-mode: lax
          files: ["**/internal/text/**", "**/internal/sys/**", "**/internal/testkit/**", "!$test"]
          deny: &internal [{pkg: github.com/astray-eval/astray/internal/}]
          allow:
            - github.com/astray-eval/astray/internal/sys
            - github.com/astray-eval/astray/internal/text
        transcript:
          list-mode: lax
          files: ["**/internal/transcript/**", "!$test"]
          deny: *internal
          allow:
            - github.com/astray-eval/astray/internal/transcript
        store:
          list-mode: lax
          files: ["**/internal/store/**", "!$test"]
          deny: *internal
          allow:
            - github.com/astray-eval/astray/internal/transcript
        data:
          list-mode: lax
          files: ["**/internal/data/**", "!**/internal/data/source/**", "!**/dialogtest/**", "!$test"]
          deny: *internal
          allow:
            - github.com/astray-eval/astray/internal/data
            - github.com/astray-eval/astray/internal/text
        source:
          list-mode: lax
          files: ["**/internal/data/source/**", "!$test"]
          deny: *internal
          allow:
            - github.com/astray-eval/astray/internal/benchmark
            - github.com/astray-eval/astray/internal/data
            - github.com/astray-eval/astray/internal/sys
            - github.com/astray-eval/astray/internal/task
            - github.com/astray-eval/astray/internal/transcript
        model:
          list-mode: lax
          files: ["**/internal/model/**", "!$test"]
          deny: *internal
          allow:
            - github.com/astray-eval/astray/internal/model
            - github.com/astray-eval/astray/internal/sys
            - github.com/astray-eval/astray/internal/text
        serve:
          list-mode: lax
          files: ["**/internal/serve/**", "!**/internal/serve/env/**", "!$test"]
          deny: *internal
          allow:
            - github.com/astray-eval/astray/internal/model
            - github.com/astray-eval/astray/internal/serve
        env:
          list-mode: lax
          files: ["**/internal/serve/env/**", "!$test"]
          deny: *internal
          allow:
            - github.com/astray-eval/astray/internal/data
            - github.com/astray-eval/astray/internal/serve/guard
            - github.com/astray-eval/astray/internal/sim
            - github.com/astray-eval/astray/internal/sys
            - github.com/astray-eval/astray/internal/task
            - github.com/astray-eval/astray/internal/text
            - github.com/astray-eval/astray/internal/transcript
        # Of the models, a task or the episode knows only how to ask one for JSON.
        task:
          list-mode: lax
          files: ["**/internal/task/**", "!$test"]
          deny: *internal
          allow:
            - github.com/astray-eval/astray/internal/benchmark
            - github.com/astray-eval/astray/internal/data
            - github.com/astray-eval/astray/internal/judge$
            - github.com/astray-eval/astray/internal/model/ask
            - github.com/astray-eval/astray/internal/sys
            - github.com/astray-eval/astray/internal/task
            - github.com/astray-eval/astray/internal/testkit
            - github.com/astray-eval/astray/internal/text
            - github.com/astray-eval/astray/internal/transcript
        benchmark:
          list-mode: lax
          files: ["**/internal/benchmark/**", "!$test"]
          deny: *internal
          allow:
            - github.com/astray-eval/astray/internal/analysis/stats
            - github.com/astray-eval/astray/internal/data
            - github.com/astray-eval/astray/internal/judge
            - github.com/astray-eval/astray/internal/model/ask
            - github.com/astray-eval/astray/internal/sys
            - github.com/astray-eval/astray/internal/task
            - github.com/astray-eval/astray/internal/text
            - github.com/astray-eval/astray/internal/transcript
        # They know no task by name.
        judge-and-sim:
          list-mode: lax
          files: ["**/internal/judge/**", "**/internal/sim/**", "!**/internal/sim/sofar/**", "!$test"]
          deny: *internal
          allow:
            - github.com/astray-eval/astray/internal/data$
            - github.com/astray-eval/astray/internal/judge
            - github.com/astray-eval/astray/internal/model/ask
            - github.com/astray-eval/astray/internal/model/fault
            - github.com/astray-eval/astray/internal/task$
            - github.com/astray-eval/astray/internal/text
            - github.com/astray-eval/astray/internal/transcript
        sofar:
          list-mode: lax
          files: ["**/internal/sim/sofar/**", "!$test"]
          deny: *internal
          allow:
            - github.com/astray-eval/astray/internal/data$
            - github.com/astray-eval/astray/internal/model/ask
            - github.com/astray-eval/astray/internal/task
            - github.com/astray-eval/astray/internal/text
            - github.com/astray-eval/astray/internal/transcript
        logs:
          list-mode: lax
          files: ["**/internal/logs/**", "!$test"]
          deny: *internal
          allow:
            - github.com/astray-eval/astray/internal/analysis/audit
            - github.com/astray-eval/astray/internal/data
            - github.com/astray-eval/astray/internal/logs
            - github.com/astray-eval/astray/internal/model/ask
            - github.com/astray-eval/astray/internal/sim
            - github.com/astray-eval/astray/internal/store
            - github.com/astray-eval/astray/internal/task
            - github.com/astray-eval/astray/internal/text
            - github.com/astray-eval/astray/internal/transcript
        # Figures come from the store alone: no call, and no run.
        analysis:
          list-mode: lax
          files: ["**/internal/analysis/**", "!$test"]
          deny: *internal
          allow:
            - github.com/astray-eval/astray/internal/benchmark
            - github.com/astray-eval/astray/internal/analysis
            - github.com/astray-eval/astray/internal/data$
            - github.com/astray-eval/astray/internal/logs/chatlog
            - github.com/astray-eval/astray/internal/model/ask
            - github.com/astray-eval/astray/internal/sim
            - github.com/astray-eval/astray/internal/store
            - github.com/astray-eval/astray/internal/task
            - github.com/astray-eval/astray/internal/text
            - github.com/astray-eval/astray/internal/transcript
            - github.com/astray-eval/astray/internal/ui/layout
        run:
          list-mode: lax
          files: ["**/internal/run/**", "!$test"]
          deny: *internal
          allow:
            - github.com/astray-eval/astray/internal/analysis/audit
            - github.com/astray-eval/astray/internal/analysis/blame
            - github.com/astray-eval/astray/internal/analysis/report
            - github.com/astray-eval/astray/internal/analysis/stats
            - github.com/astray-eval/astray/internal/data
            - github.com/astray-eval/astray/internal/judge
            - github.com/astray-eval/astray/internal/model
            - github.com/astray-eval/astray/internal/run
            - github.com/astray-eval/astray/internal/sim
            - github.com/astray-eval/astray/internal/store
            - github.com/astray-eval/astray/internal/sys
            - github.com/astray-eval/astray/internal/task
            - github.com/astray-eval/astray/internal/text
            - github.com/astray-eval/astray/internal/transcript
            - github.com/astray-eval/astray/internal/ui/layout
        layout:
          list-mode: lax
          files: ["**/internal/ui/layout/**", "**/internal/ui/progress/**", "!$test"]
          deny: *internal
          allow:
            - github.com/astray-eval/astray/internal/text
        viewer:
          list-mode: lax
          files: ["**/internal/ui/viewer/**", "!$test"]
          deny: *internal
          allow:
            - github.com/astray-eval/astray/internal/analysis
            - github.com/astray-eval/astray/internal/data$
            - github.com/astray-eval/astray/internal/sim
            - github.com/astray-eval/astray/internal/store
            - github.com/astray-eval/astray/internal/task$
            - github.com/astray-eval/astray/internal/task/catalog
            - github.com/astray-eval/astray/internal/text
            - github.com/astray-eval/astray/internal/transcript
            - github.com/astray-eval/astray/internal/ui
        slow-sdks-stay-in-leaves:
          files:
            - "!**/internal/model/openai/**"
            - "!**/internal/model/responses/**"
            - "!**/internal/model/anthropic/**"
            - "!**/internal/model/google/**"
            - "!**/internal/run/cluster/**"
            - "!$test"
          deny:
            - pkg: github.com/openai/
            - pkg: github.com/anthropics/
            - pkg: google.golang.org/genai
            - pkg: go.temporal.io/
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt]
