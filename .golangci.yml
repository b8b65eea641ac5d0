version: "2"
linters:
  default: standard
  enable: [depguard, errorlint, misspell, nolintlint, unconvert, copyloopvar, usestdlibvars]
  settings:
    depguard:
      # Imports point one way; docs/architecture.md has the picture.
      rules:
        chat-is-standard-library-only:
          files: ["**/chat/*.go", "!$test"]
          allow: [$gostd]
        remedies-see-only-messages:
          files: ["**/remedy/*.go", "!$test"]
          allow: [$gostd, github.com/astray-eval/astray/chat]
        providers-know-no-experiment:
          files: ["**/internal/provider/**", "**/internal/serve/proxy/**", "!$test"]
          deny:
            - pkg: github.com/astray-eval/astray/internal/task
            - pkg: github.com/astray-eval/astray/internal/sim
            - pkg: github.com/astray-eval/astray/internal/store
        tasks-and-the-loop-know-no-provider-or-store:
          files: ["**/internal/dataset/**", "**/internal/task/**", "**/internal/sim/**", "!$test"]
          deny:
            - pkg: github.com/astray-eval/astray/internal/provider
            - pkg: github.com/astray-eval/astray/internal/store
        the-loop-knows-no-task-by-name:
          files: ["**/internal/sim/**", "**/internal/runner/**", "!$test"]
          deny:
            - pkg: github.com/astray-eval/astray/internal/task/
        figures-come-from-the-store-alone:
          files: ["**/internal/analysis/stats/**", "**/internal/store/**", "**/internal/analysis/report/**", "**/internal/analysis/compare/**", "!$test"]
          deny:
            - pkg: github.com/astray-eval/astray/internal/provider
            - pkg: github.com/astray-eval/astray/internal/runner
            - pkg: github.com/astray-eval/astray/internal/experiment
        slow-sdks-stay-in-leaves:
          files: ["!**/internal/provider/openai/**", "!**/internal/provider/anthropic/**", "!**/internal/provider/google/**", "!**/internal/run/cluster/**", "!$test"]
          deny:
            - pkg: github.com/openai/
            - pkg: github.com/anthropics/
            - pkg: google.golang.org/genai
            - pkg: go.temporal.io/
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt]
