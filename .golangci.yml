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
          files: ["**/internal/model/**", "**/internal/serve/proxy/**", "!$test"]
          deny:
            - pkg: github.com/astray-eval/astray/internal/task
            - pkg: github.com/astray-eval/astray/internal/sim
            - pkg: github.com/astray-eval/astray/internal/store
        tasks-and-the-loop-know-no-provider-or-store:
          files: ["**/internal/data/**", "**/internal/task/**", "**/internal/sim/**", "!$test"]
          deny:
            - pkg: github.com/astray-eval/astray/internal/model
            - pkg: github.com/astray-eval/astray/internal/store
        the-loop-knows-no-task-by-name:
          files: ["**/internal/sim/**", "**/internal/run/**", "!$test"]
          deny:
            - pkg: github.com/astray-eval/astray/internal/task/
        figures-come-from-the-store-alone:
          files: ["**/internal/analysis/stats/**", "**/internal/store/**", "**/internal/analysis/report/**", "**/internal/analysis/compare/**", "!$test"]
          deny:
            - pkg: github.com/astray-eval/astray/internal/model
            - pkg: github.com/astray-eval/astray/internal/run
            - pkg: github.com/astray-eval/astray/internal/run
        slow-sdks-stay-in-leaves:
          files: ["!**/internal/model/openai/**", "!**/internal/model/anthropic/**", "!**/internal/model/google/**", "!**/internal/run/cluster/**", "!$test"]
          deny:
            - pkg: github.com/openai/
            - pkg: github.com/anthropics/
            - pkg: google.golang.org/genai
            - pkg: go.temporal.io/
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt]
